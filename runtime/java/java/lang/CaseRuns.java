package java.lang;

import java.util.Arrays;

/**
 * One direction of Unicode's simple case mapping, as runs of code points that move by the same distance. It is read
 * from the JDK's tables, which are twenty times as large.
 */
final class CaseRuns {
    /** The starts and ends of the ranges beyond Latin-1 that have letters with case. */
    private static final int[] RANGES = {
        0x100, 0x590, 0x10a0, 0x1100, 0x13a0, 0x1400, 0x1c80, 0x2190, 0x24b0, 0x24f0, 0x2c00, 0x2d30, 0xa640, 0xa800,
        0xab50, 0xabc0, 0xfb00, 0xfb20, 0xff20, 0xff60, 0x10400, 0x105c0, 0x10c80, 0x10d90, 0x118a0, 0x118e0,
        0x16e40, 0x16ee0, 0x1e900, 0x1e950,
    };

    /** A run is two numbers: its start above a byte with its extent, and its distance above a bit for its step. */
    private static final int EXTENT = 0xff;

    private final int[] runs;

    private CaseRuns(boolean upper) {
        int[] found = new int[1024];
        int count = 0;
        for (int range = 0; range < RANGES.length; range += 2) {
            for (int codePoint = RANGES[range]; codePoint < RANGES[range + 1]; codePoint++) {
                CharacterData data = CharacterData.of(codePoint);
                int distance = (upper ? data.toUpperCase(codePoint) : data.toLowerCase(codePoint)) - codePoint;
                if (distance != 0 && (count == 0 || !extend(found, count - 2, codePoint, distance))) {
                    found[count++] = codePoint << Byte.SIZE;
                    found[count++] = distance << 1;
                }
            }
        }
        runs = Arrays.copyOf(found, count);
    }

    static int toUpperCase(int codePoint) {
        return codePoint >>> Byte.SIZE == 0 ? CharacterDataLatin1.instance.toUpperCase(codePoint)
                : Upper.RUNS.map(codePoint);
    }

    static int toLowerCase(int codePoint) {
        return codePoint >>> Byte.SIZE == 0 ? CharacterDataLatin1.instance.toLowerCase(codePoint)
                : Lower.RUNS.map(codePoint);
    }

    /** The upper case of a letter that becomes several; null for any other code point. */
    static char[] expansion(int codePoint) {
        int index =
                codePoint < '\u00df' || codePoint > Character.MAX_VALUE ? -1 : Expansions.LETTERS.indexOf(codePoint);
        if (index < 0) {
            return null;
        }
        int start = Expansions.LONGEST * index;
        return Expansions.RESULTS.substring(start, start + Expansions.LONGEST).trim().toCharArray();
    }

    private static boolean extend(int[] runs, int last, int codePoint, int distance) {
        int extent = runs[last] & EXTENT;
        int step = codePoint - (runs[last] >> Byte.SIZE) - extent;
        if (distance != runs[last + 1] >> 1 || extent + step > EXTENT
                || (extent == 0 ? step > 2 : step != 1 + (runs[last + 1] & 1))) {
            return false;
        }
        runs[last] += step;
        runs[last + 1] |= step - 1;
        return true;
    }

    private int map(int codePoint) {
        int low = 0;
        for (int high = runs.length / 2; high - low > 1; ) {
            int middle = (low + high) >>> 1;
            if (runs[2 * middle] >> Byte.SIZE <= codePoint) {
                low = middle;
            } else {
                high = middle;
            }
        }
        int offset = codePoint - (runs[2 * low] >> Byte.SIZE);
        boolean isInRun = offset >= 0 && offset <= (runs[2 * low] & EXTENT) && (offset & runs[2 * low + 1] & 1) == 0;
        return isInRun ? codePoint + (runs[2 * low + 1] >> 1) : codePoint;
    }

    private static final class Upper {
        static final CaseRuns RUNS = new CaseRuns(true);
    }

    private static final class Lower {
        static final CaseRuns RUNS = new CaseRuns(false);
    }

    private static final class Expansions {
        static final int LONGEST = 3;
        static final String LETTERS;

        /** Each is filled with spaces. */
        static final String RESULTS;

        static {
            StringBuilder letters = new StringBuilder();
            StringBuilder results = new StringBuilder();
            for (char[][] entry : CharacterData00.charMap) {
                letters.append(entry[0]);
                results.append(entry[1]).append(" ".repeat(LONGEST - entry[1].length));
            }
            LETTERS = letters.toString();
            RESULTS = results.toString();
        }
    }
}
