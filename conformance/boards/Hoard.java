/** Fills the heap, and keeps it full while the error is reported. */
public class Hoard {
    private static Object[] kept;

    public static void main(String[] args) {
        while (true) {
            kept = new Object[] {kept};
        }
    }
}
