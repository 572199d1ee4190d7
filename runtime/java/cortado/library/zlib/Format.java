package cortado.library.zlib;

/** The numbers of DEFLATE (RFC 1951) and of zlib's wrapper around it (RFC 1950). */
final class Format {
    static final int WINDOW = 1 << 15;
    static final int SHORTEST_MATCH = 3;
    static final int LONGEST_MATCH = 258;
    static final int LONGEST_CODE = 15;

    /** The kinds of block. */
    static final int STORED = 0;
    static final int FIXED = 1;
    static final int DYNAMIC = 2;

    /** The main alphabet has the 256 bytes, then this, then the lengths of matches. */
    static final int END_OF_BLOCK = 256;
    static final int FIRST_LENGTH = 257;
    static final int MAIN_SYMBOLS = 286;
    static final int DISTANCE_SYMBOLS = 30;

    /** A dynamic block's header has the code lengths from 0 to 15, then these. */
    static final int REPEAT_PREVIOUS = 16;
    static final int FEW_ZEROS = 17;
    static final int MANY_ZEROS = 18;
    static final byte[] HEADER_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

    /** In the wrapper's first two bytes, as a big-endian number that is a multiple of the divisor. */
    static final int METHOD = 8;
    static final int HAS_DICTIONARY = 0x20;
    static final int HEADER_DIVISOR = 31;

    private Format() {}

    static int extraBitsOfLength(int symbol) {
        return symbol < FIRST_LENGTH + 8 || symbol == MAIN_SYMBOLS - 1 ? 0 : (symbol - FIRST_LENGTH >> 2) - 1;
    }

    static int leastLength(int symbol) {
        int index = symbol - FIRST_LENGTH;
        if (index < 8) {
            return SHORTEST_MATCH + index;
        }
        return symbol == MAIN_SYMBOLS - 1 ? LONGEST_MATCH : SHORTEST_MATCH + ((4 | index & 3) << (index >> 2) - 1);
    }

    static int symbolOfLength(int length) {
        int excess = length - SHORTEST_MATCH;
        if (excess < 8) {
            return FIRST_LENGTH + excess;
        }
        int extra = 29 - Integer.numberOfLeadingZeros(excess);
        return length == LONGEST_MATCH ? MAIN_SYMBOLS - 1 : FIRST_LENGTH + 4 * extra + (excess >> extra);
    }

    static int extraBitsOfDistance(int symbol) {
        return symbol < 4 ? 0 : (symbol >> 1) - 1;
    }

    static int leastDistance(int symbol) {
        return 1 + (symbol < 4 ? symbol : (2 | symbol & 1) << (symbol >> 1) - 1);
    }

    static int symbolOfDistance(int distance) {
        int excess = distance - 1;
        int extra = 30 - Integer.numberOfLeadingZeros(excess);
        return excess < 4 ? excess : 2 * extra + (excess >> extra);
    }

    static int extraBitsOfHeader(int symbol) {
        return symbol < REPEAT_PREVIOUS ? 0 : symbol == MANY_ZEROS ? 7 : symbol - REPEAT_PREVIOUS + 2;
    }

    static int leastRun(int symbol) {
        return symbol == MANY_ZEROS ? 11 : 3;
    }

    /** The code lengths of a fixed block: 288 for the main alphabet, then 32 for distances. */
    static int fixedLength(int index) {
        return index < 144 ? 8 : index < 256 ? 9 : index < 280 ? 7 : index < 288 ? 8 : 5;
    }

    /** Codes are sent from their highest bit, and everything else from its lowest. */
    static int reversed(int code, int length) {
        return Integer.reverse(code) >>> Integer.SIZE - length;
    }
}
