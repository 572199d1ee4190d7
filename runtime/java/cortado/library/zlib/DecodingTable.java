package cortado.library.zlib;

import static cortado.library.zlib.Format.LONGEST_CODE;

import cortado.annotation.Inline;
import java.util.Arrays;

/** A canonical Huffman code, for reading. An entry has a symbol, and in its low four bits the length of its code. */
final class DecodingTable {
    /** What bits that are no code decode to. It is in no alphabet. */
    private static final int INVALID = 0xfff << 4 | 1;

    private static final int DIRECT_BITS = 10;

    /** The entry for each value of the next bits; 0 if the code is longer. */
    private final char[] direct = new char[1 << DIRECT_BITS];

    private final char[] countOfLength = new char[LONGEST_CODE + 1];
    private final char[] symbolsByCode;

    DecodingTable(int alphabet) {
        symbolsByCode = new char[alphabet];
    }

    static int symbol(int entry) {
        return entry >> 4;
    }

    static int length(int entry) {
        return entry & 15;
    }

    /** Tells whether the lengths make a code. It must be complete, or empty, or if allowed have one code of one bit. */
    boolean define(byte[] lengths, int offset, int count, boolean allowsSingle) {
        Arrays.fill(countOfLength, (char) 0);
        for (int symbol = 0; symbol < count; symbol++) {
            countOfLength[lengths[offset + symbol]]++;
        }
        int[] nextIndex = new int[LONGEST_CODE + 1];
        int used = 0;
        int free = 1;
        for (int length = 1; length <= LONGEST_CODE; length++) {
            nextIndex[length] = used;
            used += countOfLength[length];
            free = 2 * free - countOfLength[length];
        }
        if (free != 0 && used != 0 && !(allowsSingle && used == 1 && countOfLength[1] == 1)) {
            return false;
        }
        for (int symbol = 0; symbol < count; symbol++) {
            if (lengths[offset + symbol] != 0) {
                symbolsByCode[nextIndex[lengths[offset + symbol]]++] = (char) symbol;
            }
        }
        fillDirect();
        return true;
    }

    /** The entry for the code that the bits start with. It holds only if that many of the bits are known. */
    @Inline
    int decode(int bits) {
        int entry = direct[bits & (1 << DIRECT_BITS) - 1];
        return entry != 0 ? entry : search(bits);
    }

    private void fillDirect() {
        Arrays.fill(direct, (char) 0);
        for (int length = 1, code = 0, index = 0; length <= DIRECT_BITS; length++, code *= 2) {
            for (int end = index + countOfLength[length]; index < end; index++, code++) {
                for (int bits = Format.reversed(code, length); bits < direct.length; bits += 1 << length) {
                    direct[bits] = (char) (symbolsByCode[index] << 4 | length);
                }
            }
        }
    }

    /** The codes of one length are consecutive, and come after the starts of all shorter ones. */
    private int search(int bits) {
        for (int length = 1, rank = 0, index = 0; length <= LONGEST_CODE; length++, bits >>= 1) {
            rank = 2 * rank + (bits & 1);
            if (rank < countOfLength[length]) {
                return symbolsByCode[index + rank] << 4 | length;
            }
            rank -= countOfLength[length];
            index += countOfLength[length];
        }
        return INVALID;
    }
}
