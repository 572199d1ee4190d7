/** A base that prints what the class that its argument names makes of a text. */
public class Host {
    public String apply(String text) {
        return text;
    }

    public static void main(String[] args) throws Exception {
        try {
            Host host = (Host) Class.forName(args[0]).getDeclaredConstructor().newInstance();
            System.out.println(host.apply("hello"));
        } catch (ClassNotFoundException absent) {
            System.out.println("absent: " + absent.getCause());
        } catch (LinkageError refused) {
            System.out.println("refused: " + refused);
        }
    }
}
