package cortado.library.zlib;

import static cortado.library.zlib.Format.LONGEST_CODE;

/** A canonical Huffman code, for writing. Ties are broken as zlib breaks them, so that the output is the same. */
final class EncodingTable {
    final byte[] lengths;
    private final char[] codes;

    /** One more than the last symbol that has a code. */
    int used;

    private EncodingTable(int alphabet) {
        lengths = new byte[alphabet];
        codes = new char[alphabet];
    }

    /** The code of fixed blocks, for a range of {@link Format#fixedLength}. */
    static EncodingTable fixed(int offset, int alphabet) {
        EncodingTable table = new EncodingTable(alphabet);
        for (int symbol = 0; symbol < alphabet; symbol++) {
            table.lengths[symbol] = (byte) Format.fixedLength(offset + symbol);
        }
        return table.withCodes();
    }

    /** A short code for symbols with these frequencies. */
    static EncodingTable fitted(int[] frequencies, int longest) {
        EncodingTable table = new EncodingTable(frequencies.length);
        table.used = new HuffmanTree(frequencies).assignLengths(table.lengths, longest);
        return table.withCodes();
    }

    void write(int symbol, BitOutput output) {
        output.put(codes[symbol], lengths[symbol]);
    }

    /** How many bits the codes of so many symbols take. */
    int cost(int[] frequencies) {
        int bits = 0;
        for (int symbol = 0; symbol < frequencies.length; symbol++) {
            bits += frequencies[symbol] * lengths[symbol];
        }
        return bits;
    }

    private EncodingTable withCodes() {
        int[] next = new int[LONGEST_CODE + 2];
        for (byte length : lengths) {
            next[length + 1]++;
        }
        next[1] = 0;
        for (int length = 2; length <= LONGEST_CODE; length++) {
            next[length] = 2 * (next[length - 1] + next[length]);
        }
        for (int symbol = 0; symbol < lengths.length; symbol++) {
            codes[symbol] = (char) Format.reversed(next[lengths[symbol]]++, lengths[symbol]);
        }
        return this;
    }
}
