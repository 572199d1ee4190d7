package cortado.runtime.jni;

import static cortado.runtime.Build.ARCHITECTURE;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Crossings;

/**
 * The arguments that C has for a Java method: those of a variadic call, a {@code va_list}, or an array of {@code jvalue}.
 *
 * <p>Every convention takes variadic arguments from some registers and then from the stack. A {@code float} has become a
 * {@code double}, and anything narrower than an {@code int} an {@code int}.
 */
final class Arguments {
    /** A variadic entry saves this many words, and then as many doubles. */
    private static final int SAVED = 8;

    private static final boolean IS_X86_64 = ARCHITECTURE.equals("x86_64");
    private static final boolean IS_POWERPC = ARCHITECTURE.equals("powerpc");

    private static final int WORD_REGISTERS = switch (ARCHITECTURE) {
        case "x86_64" -> 6;
        case "powerpc" -> 8;
        case "x86" -> 0;
        default -> 4;
    };

    private static final int FLOAT_REGISTERS = IS_X86_64 || IS_POWERPC && !Build.SOFT_FLOAT ? 8 : 0;

    /** The distance from a caller's stack pointer to its first argument that is in no register. */
    private static final int LINKAGE_BYTES = IS_POWERPC ? 8 : ARCHITECTURE.equals("mips") ? 16 : 0;

    private static final int WIDE_ALIGNMENT = ARCHITECTURE.equals("x86") ? 4 : 8;
    private static final int VALUE_BYTES = 8;

    /** Zero unless they are an array. */
    private Address values;

    private Address words;
    private int nextWord;
    private Address floats;
    private int nextFloat;
    private int floatStride = Double.BYTES;

    /** Zero until it is needed, if finding it takes a walk. */
    private Address stack;

    private Arguments() {}

    /** @param named how many words came before the {@code ...} */
    static Arguments ofCall(Address saved, int named) {
        Arguments arguments = new Arguments();
        arguments.words = saved;
        arguments.nextWord = named;
        arguments.floats = saved.plus(SAVED * WORD_BYTES);
        return arguments;
    }

    /** Where floats have registers, a {@code va_list} is the address of a record. Otherwise it points into the stack. */
    static Arguments ofList(Address list) {
        Arguments arguments = new Arguments();
        if (IS_X86_64) {
            arguments.nextWord = list.loadInt(0) / WORD_BYTES;
            arguments.floatStride = 16;
            arguments.nextFloat = (list.loadInt(4) - WORD_REGISTERS * WORD_BYTES) / 16;
            arguments.stack = list.loadWord(8);
            arguments.words = list.loadWord(16);
        } else if (IS_POWERPC) {
            arguments.nextWord = list.loadByte(0);
            arguments.nextFloat = list.loadByte(1);
            arguments.stack = list.loadWord(4);
            arguments.words = list.loadWord(8);
        } else {
            arguments.nextWord = WORD_REGISTERS;
            arguments.stack = list;
        }
        arguments.floats = arguments.words.plus(WORD_REGISTERS * WORD_BYTES);
        return arguments;
    }

    static Arguments ofArray(Address values) {
        Arguments arguments = new Arguments();
        arguments.values = values;
        return arguments;
    }

    /** Boxes them. */
    Object[] readFor(Member method) {
        Object[] boxes = new Object[method.kinds.length];
        for (int i = 0; i < boxes.length; i++) {
            boxes[i] = values.isZero() ? next(method.kinds[i]) : valueAt(values.plus(i * VALUE_BYTES), method.kinds[i]);
        }
        return boxes;
    }

    private static Object valueAt(Address value, byte kind) {
        return switch (kind) {
            case 'Z' -> value.loadByte(0) != 0;
            case 'B' -> value.loadByte(0);
            case 'C' -> value.loadChar(0);
            case 'S' -> (short) value.loadChar(0);
            case 'I' -> value.loadInt(0);
            case 'J' -> value.loadLong(0);
            case 'F' -> Float.intBitsToFloat(value.loadInt(0));
            case 'D' -> Double.longBitsToDouble(value.loadLong(0));
            default -> Handles.resolve(value.loadWord(0));
        };
    }

    private Object next(byte kind) {
        return switch (kind) {
            case 'Z' -> (byte) nextWord().toInt() != 0;
            case 'B' -> (byte) nextWord().toInt();
            case 'C' -> (char) nextWord().toInt();
            case 'S' -> (short) nextWord().toInt();
            case 'I' -> nextWord().toInt();
            case 'J' -> nextLong();
            case 'F' -> (float) nextDouble();
            case 'D' -> nextDouble();
            default -> Handles.resolve(nextWord());
        };
    }

    private Address nextWord() {
        return (nextWord < WORD_REGISTERS ? words.plus(nextWord++ * WORD_BYTES) : pop(WORD_BYTES, WORD_BYTES)).loadWord(0);
    }

    /** On a 32-bit CPU it takes an even register and the next. */
    private long nextLong() {
        if (WORD_BYTES == Long.BYTES) {
            return nextWord().toLong();
        }
        if (nextWord < WORD_REGISTERS && (nextWord += nextWord & 1) < WORD_REGISTERS) {
            nextWord += 2;
            return words.loadLong((nextWord - 2) * WORD_BYTES);
        }
        return pop(Long.BYTES, WIDE_ALIGNMENT).loadLong(0);
    }

    private double nextDouble() {
        long bits = FLOAT_REGISTERS == 0 ? nextLong()
                : nextFloat < FLOAT_REGISTERS ? floats.loadLong(nextFloat++ * floatStride)
                : pop(Double.BYTES, WIDE_ALIGNMENT).loadLong(0);
        return Double.longBitsToDouble(bits);
    }

    private Address pop(int bytes, int alignment) {
        if (stack.isZero()) {
            int namedOnStack = Math.max(nextWord - WORD_REGISTERS, 0);
            stack = Crossings.callerOf(words).plus(LINKAGE_BYTES + namedOnStack * WORD_BYTES);
        }
        Address place = stack.plus(alignment - 1).and(-alignment);
        stack = place.plus(bytes);
        return place;
    }
}
