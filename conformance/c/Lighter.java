import cortado.c.CAddress;
import cortado.c.CExport;
import cortado.c.CFunction;
import cortado.c.CVariable;
import cortado.c.Pointer;

/** Each annotation of the lighter interface, with no C library. It throws if anything is wrong. */
public class Lighter {
    @CFunction(leaf = true)
    static native double mix(byte b, double d, long j, float f, char c, short s, boolean z, int i);

    @CFunction("mix")
    static native double mixBlocked(byte b, double d, long j, float f, char c, short s, boolean z, int i);

    @CFunction(value = "negate", leaf = true)
    static native byte negateByte(int x);

    @CFunction(value = "negate", leaf = true)
    static native char negateChar(int x);

    @CFunction(value = "negate", leaf = true)
    static native boolean negateBoolean(int x);

    @CFunction(leaf = true)
    static native long total(long[] numbers, int count);

    @CFunction
    static native String skip(String text, int count);

    @CFunction(indirect = true)
    static native int apply(Pointer function, int x);

    @CFunction
    static native int twice(Pointer function, int x);

    @CFunction
    static native String recover();

    @CFunction
    static native int hold(int[] first, int[] second, int depth);

    @CVariable
    static native short level();

    @CVariable
    static native void level(short value);

    @CVariable
    static native Pointer greeting();

    @CAddress
    static native Pointer squares();

    @CAddress("negate")
    static native Pointer negation();

    @CAddress("halve")
    static native Pointer halving();

    private static int halvings;
    private static Object[] survivors = new Object[16];

    @CExport
    static int halve(int x) {
        halvings++;
        if (x % 2 != 0) {
            throw new IllegalArgumentException("odd");
        }
        return x / 2;
    }

    @CExport("describe")
    static String description(String name, boolean flag, Pointer number) {
        return name + " " + flag + " " + number.getInt(0);
    }

    /** Collects in every way while the callers' arrays are pinned. */
    @CExport
    static int churn(int depth) {
        for (int i = 0; i < 40; i++) {
            survivors[i * 7 % survivors.length] = new Object[] {new byte[i * 37 % 300], "kept"};
        }
        if (depth % 3 == 0) {
            System.gc();
        }
        return depth == 0 ? 0 : pin(depth - 1);
    }

    static int pin(int depth) {
        int[] first = new int[1 + depth * 5];
        int[] second = depth % 2 == 0 ? first : new int[3];
        int deeper = hold(first, second, depth);
        check(first[0] + second[0] == (first == second ? 6 : 3) * depth, "C wrote to a copy, or to where an array was");
        for (Object survivor : survivors) {
            check(((Object[]) survivor)[1] == "kept", "an object was lost");
        }
        return deeper + 1;
    }

    static void check(boolean holds, String fault) {
        if (!holds) {
            throw new AssertionError(fault);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        double mixed = -1 + 2.5 + (1L << 40) + 0.25 + 0xffff - 2 + 1 + 7;
        check(mix((byte) -1, 2.5, 1L << 40, 0.25f, '\uffff', (short) -2, true, 7) == mixed, "a leaf's arguments");
        check(mixBlocked((byte) -1, 2.5, 1L << 40, 0.25f, '\uffff', (short) -2, true, 7) == mixed, "arguments");
        check(negateByte(-0x181) == (byte) 0x81 && negateChar(1) == '\uffff' && !negateBoolean(-256), "narrow results");
        check(total(new long[] {1, 1L << 40}, 2) == (1L << 40) + 1 && total(null, 0) == -1, "arrays");
        check(skip("né€", 1).equals("é€") && skip(null, 0) == null, "strings");
        check(level() == -7, "a variable that a constructor has set");
        level((short) 300);
        check(level() == 300 && greeting().getString().equals("hello") && squares().getInt(3 * 4) == 9, "variables");
        check(apply(negation(), 5) == -5 && twice(halving(), 20) == 5, "function pointers");
        halvings = 0;
        try {
            twice(halving(), 3);
            check(false, "the exception was lost");
        } catch (IllegalArgumentException expected) {
            check(halvings == 1, "Java ran while an exception waited");
        }
        check(recover().equals("java.lang.IllegalArgumentException: odd true 4"), "an exception that C takes");
        Thread other = new Thread(() -> System.out.println(twice(halving(), 12)));
        other.start();
        other.join();
        for (int round = 0; round < 4; round++) {
            check(pin(9) == 10, "nested calls");
        }
        System.out.println("right");
    }
}
