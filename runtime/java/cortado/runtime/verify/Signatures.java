package cortado.runtime.verify;

import static cortado.runtime.classfile.Opcodes.*;

/**
 * The effects of the instructions that pop and push fixed types. The table is made while the program is built.
 *
 * <p>An entry has four bits for each type. The lowest are the result's, or {@link Types#TOP} for none. The operands
 * follow, from the top of the stack down.
 */
final class Signatures {
    static final int TYPE_BITS = 4;
    private static final char[] TABLE = new char[JSR_W + 1];

    static {
        define(ACONST_NULL, ACONST_NULL, ">N");
        define(ICONST_M1, ICONST_5, ">I");
        define(LCONST_0, LCONST_1, ">J");
        define(FCONST_0, FCONST_2, ">F");
        define(DCONST_0, DCONST_1, ">D");
        define(BIPUSH, SIPUSH, ">I");
        define(IADD, DREM, "II>I", "JJ>J", "FF>F", "DD>D");
        define(INEG, DNEG, "I>I", "J>J", "F>F", "D>D");
        define(ISHL, LUSHR, "II>I", "JI>J");
        define(IAND, LXOR, "II>I", "JJ>J");
        define(I2L, L2D, "I>J", "I>F", "I>D", "J>I", "J>F", "J>D");
        define(F2I, D2F, "F>I", "F>J", "F>D", "D>I", "D>J", "D>F");
        define(I2B, I2S, "I>I");
        define(LCMP, DCMPG, "JJ>I", "FF>I", "FF>I", "DD>I", "DD>I");
        define(IFEQ, IFLE, "I>");
        define(IF_ICMPEQ, IF_ICMPLE, "II>");
        define(IF_ACMPEQ, IF_ACMPNE, "AA>");
        define(TABLESWITCH, LOOKUPSWITCH, "I>");
        define(ARRAYLENGTH, ARRAYLENGTH, "[>I");
        define(INSTANCEOF, INSTANCEOF, "L>I");
        define(MONITORENTER, MONITOREXIT, "A>");
        define(IFNULL, IFNONNULL, "A>");
    }

    private Signatures() {}

    static int of(int opcode) {
        return TABLE[opcode];
    }

    /** Gives the opcodes of a range the {@code effects} in turn, again and again. */
    private static void define(int first, int last, String... effects) {
        for (int opcode = first; opcode <= last; opcode++) {
            String effect = effects[(opcode - first) % effects.length];
            int entry = 0;
            for (char letter : effect.replace(">", "").toCharArray()) {
                entry = entry << TYPE_BITS | type(letter);
            }
            TABLE[opcode] = (char) (effect.endsWith(">") ? entry << TYPE_BITS : entry);
        }
    }

    private static int type(char letter) {
        return switch (letter) {
            case 'I' -> Types.INT;
            case 'J' -> Types.LONG;
            case 'F' -> Types.FLOAT;
            case 'D' -> Types.DOUBLE;
            case 'N' -> Types.NULL;
            case 'L' -> Types.OBJECT;
            case '[' -> Types.ANY_ARRAY;
            default -> Types.ANY_REFERENCE;
        };
    }
}
