import java.io.IOException;
import java.nio.ByteBuffer;

/** What every_function.c works on. It reports each result through {@link #number} or {@link #object}. */
public class EveryFunction {
    static {
        System.loadLibrary("every_function");
    }

    boolean booleanField = true;
    static boolean booleanStatic = false;
    byte byteField = -3;
    static byte byteStatic = 5;
    char charField = '\uff01';
    static char charStatic = 'a';
    short shortField = -300;
    static short shortStatic = 7;
    int intField = -70000;
    static int intStatic = 9;
    long longField = -1L << 40;
    static long longStatic = 11;
    float floatField = -1.5f;
    static float floatStatic = 2;
    double doubleField = -2.25;
    static double doubleStatic = 3;
    Object objectField = "field";
    static Object objectStatic = "static";

    boolean own(boolean x) { return !x; }
    static boolean shared(boolean x) { return !x; }
    byte own(byte x) { return (byte) (x + 1); }
    static byte shared(byte x) { return (byte) (x + 2); }
    char own(char x) { return (char) (x + 1); }
    static char shared(char x) { return (char) (x + 2); }
    short own(short x) { return (short) (x + 1); }
    static short shared(short x) { return (short) (x + 2); }
    int own(int x) { return x + 1; }
    static int shared(int x) { return x + 2; }
    long own(long x) { return x + 1; }
    static long shared(long x) { return x + 2; }
    float own(float x) { return x + 1; }
    static float shared(float x) { return x + 2; }
    double own(double x) { return x + 1; }
    static double shared(double x) { return x + 2; }
    Object own(Object x) { return x + " own"; }
    static Object shared(Object x) { return x + " shared"; }
    void act(int x) { number("act", x); }
    static void actShared(int x) { number("actShared", x); }

    interface Greeter {
        default String greet() { return "hello"; }
    }

    static class Child extends EveryFunction implements Greeter {
        final String name;

        Child(String name) { this.name = name; }

        @Override boolean own(boolean x) { return x; }
        @Override byte own(byte x) { return (byte) (x + 10); }
        @Override char own(char x) { return (char) (x + 10); }
        @Override short own(short x) { return (short) (x + 10); }
        @Override int own(int x) { return x + 10; }
        @Override long own(long x) { return x + 10; }
        @Override float own(float x) { return x + 10; }
        @Override double own(double x) { return x + 10; }
        @Override Object own(Object x) { return x + " child"; }
        @Override void act(int x) { number("child acts", x); }
        @Override public String toString() { return "child " + name; }
    }

    static class Late {
        static {
            System.out.println("Late is initialised");
        }
    }

    static void number(String label, long value) {
        System.out.println(label + " " + value);
    }

    static void object(String label, Object value) {
        boolean isOfVm = value instanceof LinkageError || value instanceof IndexOutOfBoundsException
                || value instanceof ArrayStoreException || value instanceof IllegalMonitorStateException;
        String text = String.valueOf(isOfVm ? value.getClass() : value);
        StringBuilder shown = new StringBuilder(label).append(' ');
        for (char unit : text.toCharArray()) {
            shown.append(unit >= ' ' && unit < 0x7f ? String.valueOf(unit) : "\\" + Integer.toHexString(unit));
        }
        System.out.println(shown);
    }

    static void collect() {
        System.gc();
    }

    static boolean holds(Object object) {
        return Thread.holdsLock(object);
    }

    static void fail() throws IOException {
        throw new IOException("from Java");
    }

    static native void all(ByteBuffer direct, ByteBuffer onHeap);

    static native void fatal();

    static native int registered(int x);

    static native void rebind(boolean isBound);

    static synchronized native boolean locked();

    static native int over_loaded(int x);

    static native int over_loaded(String[] x, long y);

    static native void throwing(Throwable exception) throws IOException;

    static native int endless(int depth);

    static int again(int depth) {
        return endless(depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            fatal();
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(8).put(3, (byte) 42);
        all(direct, ByteBuffer.allocate(8));
        number("written by C", direct.get(4));
        number("registered on load", registered(1));
        rebind(true);
        number("registered again", registered(1));
        rebind(false);
        try {
            registered(1);
        } catch (UnsatisfiedLinkError expected) {
            System.out.println(expected);
        }
        System.out.println(locked() + " " + holds(EveryFunction.class));
        System.out.println(over_loaded(1) + " " + over_loaded(new String[3], 4));
        try {
            throwing(new IOException("passed on"));
        } catch (IOException expected) {
            System.out.println(expected);
        }
        try {
            endless(0);
        } catch (StackOverflowError expected) {
            System.out.println("the stack overflowed");
        }
        try {
            System.loadLibrary("absent");
        } catch (UnsatisfiedLinkError expected) {
            System.out.println("there is no such library");
        }
    }
}
