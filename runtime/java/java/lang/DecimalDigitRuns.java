package java.lang;

import java.util.Arrays;

/** Unicode's decimal digits, which come in runs of ten from a zero. They are read from the JDK's tables. */
final class DecimalDigitRuns {
    /** Only the first two planes have digits. */
    private static final int END = 0x20000;

    private static final int[] ZEROS = findZeros();

    private DecimalDigitRuns() {}

    /** The value of a digit; -1 for any other code point. */
    static int valueOf(int codePoint) {
        if (codePoint < 0x80) {
            return codePoint >= '0' && codePoint <= '9' ? codePoint - '0' : -1;
        }
        for (int zero : ZEROS) {
            if (codePoint < zero + 10) {
                return Math.max(codePoint - zero, -1);
            }
        }
        return -1;
    }

    private static int[] findZeros() {
        int[] zeros = new int[256];
        int count = 0;
        // Steps of ten land once in each run.
        for (int codePoint = 0; codePoint < END; codePoint += 10) {
            CharacterData data = CharacterData.of(codePoint);
            if (data.isDigit(codePoint)) {
                zeros[count++] = codePoint - data.digit(codePoint, 10);
            }
        }
        return Arrays.copyOf(zeros, count);
    }
}
