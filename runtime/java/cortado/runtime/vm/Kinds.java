package cortado.runtime.vm;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Build;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Descriptors;

/** The types that bytecode computes with, in the order of its opcodes. */
public final class Kinds {
    public static final int INT = 0;
    public static final int LONG = 1;
    public static final int FLOAT = 2;
    public static final int DOUBLE = 3;
    public static final int REFERENCE = 4;
    public static final int VOID = 5;

    private Kinds() {}

    /** The kind of the type whose descriptor starts with this character. */
    public static int of(char type) {
        return switch (type) {
            case 'J' -> LONG;
            case 'F' -> FLOAT;
            case 'D' -> DOUBLE;
            case 'L', '[' -> REFERENCE;
            case 'V' -> VOID;
            default -> INT;
        };
    }

    @Inline
    @Uninterruptible
    public static boolean isWide(int kind) {
        return kind == LONG || kind == DOUBLE;
    }

    @Inline
    @Uninterruptible
    public static int slots(int kind) {
        return kind == VOID ? 0 : 1 + (kind & 1);
    }

    /** The size of a field or an element of the type. */
    static int bytes(char type) {
        return switch (type) {
            case 'Z', 'B' -> 1;
            case 'C', 'S' -> 2;
            case 'I', 'F' -> 4;
            case 'J', 'D' -> 8;
            default -> Build.WORD_BYTES;
        };
    }

    /** An int as a variable of the type holds it. */
    @Uninterruptible
    static int narrow(int value, char type) {
        return type == 'Z' ? value & 1 : type == 'B' ? (byte) value
                : type == 'C' ? (char) value : type == 'S' ? (short) value : value;
    }

    /** The descriptor of each of a method's parameters, after those of {@code leading} others that are left null. */
    static String[] parameters(String descriptor, int leading) {
        int count = leading;
        for (int at = 1; descriptor.charAt(at) != ')'; at = Descriptors.skip(descriptor, at)) {
            count++;
        }
        String[] types = new String[count];
        for (int at = 1; leading < count; leading++) {
            types[leading] = descriptor.substring(at, at = Descriptors.skip(descriptor, at));
        }
        return types;
    }

    static String result(String descriptor) {
        return descriptor.substring(Descriptors.result(descriptor));
    }

    /** The descriptor of a class or an array with this internal name. */
    static String descriptorOf(String name) {
        return Descriptors.isArray(name) ? name : Texts.join("L", name, ";");
    }
}
