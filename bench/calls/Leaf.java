// scale: native=300000000 small=2000000
import cortado.c.CFunction;

/** Calls a function of C that does next to nothing, through the lighter interface. */
public class Leaf {
    @CFunction(leaf = true)
    static native int mix(int sum, int value);

    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum = mix(sum, i);
        }
        System.out.println(sum);
    }
}
