package cortado.runtime;

/** UTF-8 for the console and for C strings. It agrees with the JDK's charset, in a fraction of the code. */
public final class Utf8 {
    private static final char REPLACEMENT = 0xfffd;

    private Utf8() {}

    /** Gives the same array if that is only ASCII. */
    public static byte[] ofLatin1(byte[] latin1) {
        int length = latin1.length;
        for (byte unit : latin1) {
            length += unit >>> 31;
        }
        if (length == latin1.length) {
            return latin1;
        }
        byte[] encoded = new byte[length < 0 ? Integer.MAX_VALUE : length];
        int end = 0;
        for (byte unit : latin1) {
            if (unit < 0) {
                encoded[end++] = (byte) (0xc0 | unit >> 6 & 3);
                unit &= ~0x40;
            }
            encoded[end++] = unit;
        }
        return encoded;
    }

    /** Stores a code point, and gives where that ends. */
    public static int put(byte[] bytes, int end, int point) {
        int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes[end++] = (byte) (following == 0 ? point : 0xff80 >> following | point >> 6 * following);
        while (--following >= 0) {
            bytes[end++] = (byte) (0x80 | point >> 6 * following & 0x3f);
        }
        return end;
    }

    /** Decodes a C string. The longest start of a sequence that is then cut short becomes one replacement character. */
    static String decode(Address text) {
        int length = 0;
        while (text.loadByte(length) != 0) {
            length++;
        }
        char[] units = new char[length];
        int count = 0;
        for (int i = 0; i < length; ) {
            int point = text.loadByte(i++) & 0xff;
            if (point >= 0x80) {
                boolean isValid = point >= 0xc2 && point <= 0xf4;
                // These bounds on the second byte rule out what is too long, and what is too large.
                int least = point == 0xe0 ? 0xa0 : point == 0xf0 ? 0x90 : 0x80;
                int most = point == 0xf4 ? 0x8f : 0xbf;
                int following = point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : 1;
                for (point &= 0x3f >> following; isValid && following > 0; following--, least = 0x80, most = 0xbf) {
                    int next = text.loadByte(i) & 0xff;
                    isValid = next >= least && next <= most;
                    point = point << 6 | next & 0x3f;
                    i += isValid ? 1 : 0;
                }
                if (!isValid || point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                    point = REPLACEMENT;
                }
            }
            if (point >= Character.MIN_SUPPLEMENTARY_CODE_POINT) {
                units[count++] = Character.highSurrogate(point);
                point = Character.lowSurrogate(point);
            }
            units[count++] = (char) point;
        }
        return new String(units, 0, count);
    }
}
