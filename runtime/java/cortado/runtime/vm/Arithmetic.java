package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.annotation.NoStackCheck;

/** What the opcodes from {@code iadd} to {@code dcmpg} compute, on the bits of their operands. */
public final class Arithmetic {
    // The types of each one's operands and result. There is none for the place of iinc.
    private static final String FIRSTS = "IJFDIJFDIJFDIJFDIJFDIJFDIJIJIJIJIJIJVIIIJJJFFFDDDIIIJFFDD";
    private static final String SECONDS = "IJFDIJFDIJFDIJFDIJFDVVVVIIIIIIIJIJIJVVVVVVVVVVVVVVVVJFFDD";
    private static final String RESULTS = "IJFDIJFDIJFDIJFDIJFDIJFDIJIJIJIJIJIJVJFDIFDIJDIJFIIIIIIII";

    private Arithmetic() {}

    public static int first(int opcode) {
        return Kinds.of(FIRSTS.charAt(opcode - IADD));
    }

    /** It is {@link Kinds#VOID} if there is only one operand. */
    public static int second(int opcode) {
        return Kinds.of(SECONDS.charAt(opcode - IADD));
    }

    public static int result(int opcode) {
        return Kinds.of(RESULTS.charAt(opcode - IADD));
    }

    /** Does an instruction at the top of a frame, and gives the new top. */
    @NoStackCheck
    static int run(int opcode, Stack stack, int top) {
        int first = first(opcode);
        int second = second(opcode);
        int at = top - Kinds.slots(second);
        long y = second == Kinds.VOID ? 0 : stack.get(at, second);
        at -= Kinds.slots(first);
        stack.set(at, result(opcode), apply(opcode, stack.get(at, first), y));
        return at + Kinds.slots(result(opcode));
    }

    /** The opcode that converts between two different kinds of number. */
    static int conversion(int from, int to) {
        return I2L + 3 * from + (to > from ? to - 1 : to);
    }

    /** An int has its sign extended, and the upper half of an int that is given does not matter. */
    @NoStackCheck
    public static long apply(int opcode, long x, long y) {
        return switch (opcode) {
            case IADD, LADD -> x + y;
            case ISUB, LSUB -> x - y;
            case IMUL, LMUL -> x * y;
            case IDIV -> (int) x / (int) y;
            case LDIV -> x / y;
            case IREM -> (int) x % (int) y;
            case LREM -> x % y;
            case INEG, LNEG -> -x;
            case FNEG -> x ^ Integer.MIN_VALUE;
            case DNEG -> x ^ Long.MIN_VALUE;
            case ISHL -> (int) x << y;
            case LSHL -> x << y;
            case ISHR -> (int) x >> y;
            case LSHR -> x >> y;
            case IUSHR -> (int) x >>> y;
            case LUSHR -> x >>> y;
            case IAND, LAND -> x & y;
            case IOR, LOR -> x | y;
            case IXOR, LXOR -> x ^ y;
            case I2L, L2I -> x;
            case I2F -> bits((float) (int) x);
            case L2F -> bits((float) x);
            case I2D -> bits((double) (int) x);
            case L2D -> bits((double) x);
            case I2B -> (byte) x;
            case I2C -> (char) x;
            case I2S -> (short) x;
            case LCMP -> Long.compare(x, y);
            case FADD, FSUB, FMUL, FDIV, FREM, F2I, F2L, F2D, FCMPL, FCMPG ->
                onFloats(opcode, Float.intBitsToFloat((int) x), Float.intBitsToFloat((int) y));
            default -> onDoubles(opcode, Double.longBitsToDouble(x), Double.longBitsToDouble(y));
        };
    }

    /**
     * A double has more than twice the digits of a float, so rounding its result again gives the right float. That
     * saves a CPU with no float unit a second set of routines.
     */
    @NoStackCheck
    private static long onFloats(int opcode, float x, float y) {
        if (opcode == F2D) {
            return bits((double) x);
        }
        long result = onDoubles(opcode + (opcode < IINC ? 1 : opcode < LCMP ? D2I - F2I : DCMPL - FCMPL), x, y);
        return opcode < IINC ? bits((float) Double.longBitsToDouble(result)) : result;
    }

    @NoStackCheck
    private static long onDoubles(int opcode, double x, double y) {
        return switch (opcode) {
            case DADD -> bits(x + y);
            case DSUB -> bits(x - y);
            case DMUL -> bits(x * y);
            case DDIV -> bits(x / y);
            case DREM -> bits(x % y);
            case D2I -> (int) x;
            case D2L -> (long) x;
            case D2F -> bits((float) x);
            default -> x == y ? 0 : x < y ? -1 : x > y || opcode == DCMPG ? 1 : -1;
        };
    }

    private static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    private static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }
}
