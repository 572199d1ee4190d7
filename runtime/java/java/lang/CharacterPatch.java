package java.lang;

import cortado.annotation.Cold;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Ascii;

/** Answers the questions that parsing, trimming and changing case ask without the full Unicode tables. */
@Patch
final class CharacterPatch {
    private static final int FULLWIDTH_SHIFT = '\uff21' - 'A';

    @Replace
    public static int digit(int codePoint, int radix) {
        int value = DecimalDigitRuns.valueOf(codePoint);
        if (value < 0) {
            int letter = (codePoint >= '\uff21' ? codePoint - FULLWIDTH_SHIFT : codePoint) | 'a' - 'A';
            value = letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : -1;
        }
        return value < radix && radix >= Character.MIN_RADIX && radix <= Character.MAX_RADIX ? value : -1;
    }

    @Replace
    public static boolean isDigit(int codePoint) {
        return DecimalDigitRuns.valueOf(codePoint) >= 0;
    }

    /** The controls that separate, and Unicode's separators but for those that do not break. */
    @Replace
    public static boolean isWhitespace(int codePoint) {
        if (codePoint < 0x1680) {
            return codePoint >= '\t' && codePoint <= '\r' || codePoint >= 0x1c && codePoint <= ' ';
        }
        return switch (codePoint) {
            case 0x1680, 0x2028, 0x2029, 0x205f, 0x3000 -> true;
            default -> codePoint >= 0x2000 && codePoint <= 0x200a && codePoint != 0x2007;
        };
    }

    @Replace
    public static int toUpperCase(int codePoint) {
        return CaseRuns.toUpperCase(codePoint);
    }

    @Replace
    public static int toLowerCase(int codePoint) {
        return CaseRuns.toLowerCase(codePoint);
    }

    @Replace
    static int toUpperCaseEx(int codePoint) {
        int simple = CaseRuns.toUpperCase(codePoint);
        return CaseRuns.expansion(codePoint) == null ? simple : Character.ERROR;
    }

    @Replace
    static char[] toUpperCaseCharArray(int codePoint) {
        char[] expansion = CaseRuns.expansion(codePoint);
        return expansion == null ? new char[] {(char) codePoint} : expansion;
    }

    @Replace
    public static String toString(int codePoint) {
        return new String(toChars(codePoint));
    }

    @Replace
    public static char[] toChars(int codePoint) {
        char[] units = new char[Character.charCount(codePoint)];
        toChars(codePoint, units, 0);
        return units;
    }

    @Replace
    public static int toChars(int codePoint, char[] units, int index) {
        if (!Character.isValidCodePoint(codePoint)) {
            throw invalidCodePoint(codePoint);
        }
        if (Character.isBmpCodePoint(codePoint)) {
            units[index] = (char) codePoint;
            return 1;
        }
        Character.toSurrogates(codePoint, units, index);
        return 2;
    }

    @Cold
    private static RuntimeException invalidCodePoint(int codePoint) {
        String digits = Ascii.toUpperCase(Integer.toHexString(codePoint));
        return new IllegalArgumentException("Not a valid Unicode code point: 0x" + digits);
    }
}
