package cortado.runtime;

/**
 * Makes the strings that every program needs for its errors.
 *
 * <p>It uses no {@link StringBuilder}, and makes a string of UTF-16 only from others. So a program with no such string
 * of its own has none of the JDK's code for them.
 */
public final class Texts {
    private static final int HEX_DIGITS = 8;

    private Texts() {}

    /** None may be null. */
    public static String join(String first, String second, String third) {
        return first.concat(second).concat(third);
    }

    public static String join(String first, String second, String third, String fourth) {
        return join(first, second, third).concat(fourth);
    }

    /** As {@link Integer#toString(int)}, without its tables. */
    public static String decimal(int value) {
        int length = value >>> 31;
        int rest = value;
        do {
            length++;
        } while ((rest /= 10) != 0);
        byte[] text = new byte[length];
        for (int i = text.length - 1; i >= 0; i--, value /= 10) {
            text[i] = (byte) (value == 0 && i < length - 1 ? '-' : '0' + Math.abs(value % 10));
        }
        return StringPatch.ofLatin1(text);
    }

    static String hexadecimal(int value) {
        byte[] text = new byte[HEX_DIGITS];
        for (int i = HEX_DIGITS - 1; i >= 0; i--, value >>>= 4) {
            text[i] = (byte) ((value & 15) + ((value & 15) < 10 ? '0' : 'a' - 10));
        }
        return StringPatch.ofLatin1(text);
    }

    /** The bytes of two strings of one coding, end to end. */
    public static byte[] join(byte[] first, byte[] second) {
        int length = first.length + second.length;
        if (length < 0) {
            throw new OutOfMemoryError("Overflow: String length out of range");
        }
        byte[] joined = new byte[length];
        if (Build.FOR_SPEED) {
            System.arraycopy(first, 0, joined, 0, first.length);
            System.arraycopy(second, 0, joined, first.length, second.length);
        } else {
            for (int i = 0; i < joined.length; i++) {
                joined[i] = i < first.length ? first[i] : second[i - first.length];
            }
        }
        return joined;
    }
}
