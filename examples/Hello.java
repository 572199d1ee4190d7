/** The smallest program: {@code cortado run --target powerpc-linux examples/Hello.java}. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world!");
    }
}
