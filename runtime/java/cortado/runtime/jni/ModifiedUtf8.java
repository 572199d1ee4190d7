package cortado.runtime.jni;

import cortado.runtime.Address;
import cortado.system.CStrings;

/** The encoding of JNI's C strings (JVMS 4.4.7): each UTF-16 unit by itself, and U+0000 as two bytes. */
final class ModifiedUtf8 {
    private ModifiedUtf8() {}

    static long length(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            bytes += bytesOf(text.charAt(i));
        }
        return bytes;
    }

    /** Writes a range of a string, and then a zero. */
    static void encode(String text, int start, int end, Address to) {
        for (int i = start; i < end; i++) {
            char unit = text.charAt(i);
            int following = bytesOf(unit) - 1;
            to.storeByte(0, (byte) (following == 0 ? unit : 0xff80 >> following | unit >> 6 * following));
            for (to = to.plus(1); --following >= 0; to = to.plus(1)) {
                to.storeByte(0, (byte) (0x80 | unit >> 6 * following & 0x3f));
            }
        }
        to.storeByte(0, (byte) 0);
    }

    /** Null for null. It also takes the four-byte forms of true UTF-8. A byte that starts no sequence stands for itself. */
    static String decode(Address text) {
        if (text.isZero()) {
            return null;
        }
        int length = CStrings.length(text);
        char[] units = new char[length];
        int count = 0;
        for (int i = 0; i < length; i++) {
            int point = text.loadByte(i) & 0xff;
            int following = point >= 0xf5 ? 0 : point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : point >= 0xc0 ? 1 : 0;
            if (following > 0 && continues(text.plus(i + 1), following)) {
                for (point &= 0x3f >> following; following > 0; following--) {
                    point = point << 6 | text.loadByte(++i) & 0x3f;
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

    private static boolean continues(Address bytes, int count) {
        int found = 0;
        while (found < count && (bytes.loadByte(found) & 0xc0) == 0x80) {
            found++;
        }
        return found == count;
    }

    private static int bytesOf(char unit) {
        return unit >= 0x800 ? 3 : unit >= 0x80 || unit == 0 ? 2 : 1;
    }
}
