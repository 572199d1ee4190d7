// Arguments arrive intact; an uncaught exception runs finally blocks, keeps its trace off stdout and exits with status 1.
// args: --port /dev/ttyS0 "two words" "" -Xmx1m
public class UncaughtExit {
    static void configure(String[] args) {
        try {
            Integer.parseInt(args[1]);
        } catch (NumberFormatException e) {
            throw new IllegalStateException("bad configuration", e);
        } finally {
            System.out.println("port closed");
        }
    }

    public static void main(String[] args) {
        for (String arg : args) System.out.println("[" + arg + "]");
        System.err.println("this line goes to stderr");
        try {
            configure(args);
            System.out.println("not reached");
        } finally {
            System.out.println("leaving main");
        }
    }
}
