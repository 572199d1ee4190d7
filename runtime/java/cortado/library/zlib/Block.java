package cortado.library.zlib;

import static cortado.library.zlib.Format.FEW_ZEROS;
import static cortado.library.zlib.Format.HEADER_ORDER;
import static cortado.library.zlib.Format.MANY_ZEROS;
import static cortado.library.zlib.Format.REPEAT_PREVIOUS;

import java.util.Arrays;

/** Collects literals and matches, and writes them as the shortest of the three kinds of block. */
final class Block {
    private static final int MOST_TOKENS = (1 << 14) - 1;
    private static final int LONGEST_HEADER_CODE = 7;
    private static final EncodingTable FIXED_MAIN = EncodingTable.fixed(0, 288);
    private static final EncodingTable FIXED_DISTANCES = EncodingTable.fixed(288, Format.DISTANCE_SYMBOLS);

    private final BitOutput output;

    /** A literal, or a match's distance in the high half and its length in the low one. */
    private final int[] tokens = new int[MOST_TOKENS];

    private final int[] mainFrequencies = new int[Format.MAIN_SYMBOLS];
    private final int[] distanceFrequencies = new int[Format.DISTANCE_SYMBOLS];
    private int count;
    private int extraBits;

    Block(BitOutput output) {
        this.output = output;
    }

    void clear() {
        Arrays.fill(mainFrequencies, 0);
        Arrays.fill(distanceFrequencies, 0);
        mainFrequencies[Format.END_OF_BLOCK] = 1;
        count = extraBits = 0;
    }

    boolean isEmpty() {
        return count == 0;
    }

    boolean isFull() {
        return count == MOST_TOKENS;
    }

    void addLiteral(byte value) {
        mainFrequencies[tokens[count++] = value & 0xff]++;
    }

    void addMatch(int distance, int length) {
        int lengthSymbol = Format.symbolOfLength(length);
        int distanceSymbol = Format.symbolOfDistance(distance);
        tokens[count++] = distance << 16 | length;
        mainFrequencies[lengthSymbol]++;
        distanceFrequencies[distanceSymbol]++;
        extraBits += Format.extraBitsOfLength(lengthSymbol) + Format.extraBitsOfDistance(distanceSymbol);
    }

    /** Leaves the block's bytes to the caller. */
    void startStored(int length, boolean isLast) {
        start(Format.STORED, isLast);
        output.align();
        output.put(length, 16);
        output.put(length ^ 0xffff, 16);
    }

    /** The tokens stand for a range of the window. Its start is negative if it has slid out. */
    void write(byte[] window, int offset, int length, boolean isLast) {
        EncodingTable main = EncodingTable.fitted(mainFrequencies, Format.LONGEST_CODE);
        EncodingTable distances = EncodingTable.fitted(distanceFrequencies, Format.LONGEST_CODE);
        Header header = new Header(main, distances);
        int dynamicBytes = bytes(main, distances, header.bits);
        int fixedBytes = bytes(FIXED_MAIN, FIXED_DISTANCES, 0);
        if (offset >= 0 && length + 4 <= Math.min(dynamicBytes, fixedBytes)) {
            startStored(length, isLast);
            output.putBytes(window, offset, length);
        } else if (fixedBytes <= dynamicBytes) {
            start(Format.FIXED, isLast);
            writeTokens(FIXED_MAIN, FIXED_DISTANCES);
        } else {
            start(Format.DYNAMIC, isLast);
            output.put(main.used - Format.FIRST_LENGTH, 5);
            output.put(distances.used - 1, 5);
            header.write(output);
            writeTokens(main, distances);
        }
        if (isLast) {
            output.align();
        }
        clear();
    }

    private void start(int kind, boolean isLast) {
        output.put(kind << 1 | (isLast ? 1 : 0), 3);
    }

    private int bytes(EncodingTable main, EncodingTable distances, int headerBits) {
        return (3 + headerBits + main.cost(mainFrequencies) + distances.cost(distanceFrequencies) + extraBits + 7) / 8;
    }

    private void writeTokens(EncodingTable main, EncodingTable distances) {
        for (int i = 0; i < count; i++) {
            int distance = tokens[i] >>> 16;
            int length = tokens[i] & 0xffff;
            if (distance == 0) {
                main.write(tokens[i], output);
                continue;
            }
            int symbol = Format.symbolOfLength(length);
            main.write(symbol, output);
            output.put(length - Format.leastLength(symbol), Format.extraBitsOfLength(symbol));
            symbol = Format.symbolOfDistance(distance);
            distances.write(symbol, output);
            output.put(distance - Format.leastDistance(symbol), Format.extraBitsOfDistance(symbol));
        }
        main.write(Format.END_OF_BLOCK, output);
    }

    /** The code lengths of a dynamic block, as runs, with a code of their own. */
    private static final class Header {
        /** A symbol, and above its byte the length of its run. */
        private final int[] items = new int[Format.MAIN_SYMBOLS + Format.DISTANCE_SYMBOLS];

        private final int[] frequencies = new int[HEADER_ORDER.length];
        private final EncodingTable table;
        private int count;
        private int sentLengths = HEADER_ORDER.length;
        int bits;

        Header(EncodingTable main, EncodingTable distances) {
            describe(main);
            describe(distances);
            table = EncodingTable.fitted(frequencies, LONGEST_HEADER_CODE);
            while (table.lengths[HEADER_ORDER[sentLengths - 1]] == 0) {
                sentLengths--;
            }
            bits += 5 + 5 + 4 + 3 * sentLengths + table.cost(frequencies);
        }

        void write(BitOutput output) {
            output.put(sentLengths - 4, 4);
            for (int i = 0; i < sentLengths; i++) {
                output.put(table.lengths[HEADER_ORDER[i]], 3);
            }
            for (int i = 0; i < count; i++) {
                int symbol = items[i] & 0xff;
                table.write(symbol, output);
                if (symbol >= REPEAT_PREVIOUS) {
                    output.put((items[i] >> 8) - Format.leastRun(symbol), Format.extraBitsOfHeader(symbol));
                }
            }
        }

        private void describe(EncodingTable described) {
            for (int start = 0, end = 0; start < described.used; start = end) {
                int length = described.lengths[start];
                while (end < described.used && described.lengths[end] == length) {
                    end++;
                }
                if (length != 0) {
                    add(length, 1);
                    start++;
                }
                for (int run; start < end; start += run) {
                    run = Math.min(end - start, length == 0 ? 138 : 6);
                    run = run < 3 ? 1 : run;
                    add(run == 1 ? length : length != 0 ? REPEAT_PREVIOUS : run <= 10 ? FEW_ZEROS : MANY_ZEROS, run);
                }
            }
        }

        private void add(int symbol, int run) {
            items[count++] = run << 8 | symbol;
            frequencies[symbol]++;
            bits += Format.extraBitsOfHeader(symbol);
        }
    }
}
