package cortado.library.zlib;

import static cortado.library.zlib.DecodingTable.length;
import static cortado.library.zlib.DecodingTable.symbol;
import static cortado.library.zlib.Format.DISTANCE_SYMBOLS;
import static cortado.library.zlib.Format.END_OF_BLOCK;
import static cortado.library.zlib.Format.HEADER_ORDER;
import static cortado.library.zlib.Format.LONGEST_MATCH;
import static cortado.library.zlib.Format.MAIN_SYMBOLS;
import static cortado.library.zlib.Format.WINDOW;

import java.util.Arrays;
import java.util.zip.Adler32;
import java.util.zip.DataFormatException;

/**
 * Reads a DEFLATE stream, and can stop after any byte of input or output. Its messages are zlib's.
 *
 * <p>It takes no byte of input before it needs it, since other data may follow the stream. Output goes into a ring,
 * which is the history too, and is copied from there.
 */
public final class Decompressor {
    /** What comes next. These are not an enum, because a switch on one costs a table and a class. */
    private static final int HEADER = 0;
    private static final int DICTIONARY_ID = 1;
    private static final int DICTIONARY = 2;
    private static final int BLOCK = 3;
    private static final int STORED_LENGTH = 4;
    private static final int STORED_BYTES = 5;
    private static final int TABLE_SIZES = 6;
    private static final int HEADER_CODE = 7;
    private static final int CODE_LENGTHS = 8;
    private static final int SYMBOL = 9;
    private static final int LITERAL = 10;
    private static final int DISTANCE = 11;
    private static final int DISTANCE_BITS = 12;
    private static final int MATCH = 13;
    private static final int TRAILER = 14;
    private static final int END = 15;

    private static final int FIXED_MAIN = 288;
    private static final int FIXED_DISTANCES = 32;

    /** A match takes at most 48 bits, and the quick loop reads up to 31 ahead. */
    private static final int QUICK_INPUT = 10;

    private final boolean wrapped;
    private final Adler32 checksum = new Adler32();
    private final byte[] ring = new byte[WINDOW];
    private final byte[] lengths = new byte[FIXED_MAIN + FIXED_DISTANCES];
    private final DecodingTable main = new DecodingTable(FIXED_MAIN);
    private final DecodingTable distances = new DecodingTable(FIXED_DISTANCES);

    private int state;
    private String fault;
    private boolean inLastBlock;
    private boolean hasFixedTables;
    private int dictionaryId;

    private Span input;
    private long bits;
    private int bitCount;

    /** Where the next byte goes in the ring, and where this round must stop. */
    private int position;
    private int stop;
    private boolean ringIsFull;

    private int mainCount;
    private int distanceCount;
    private int headerCount;

    /** How many code lengths have been read, how many bytes are left to copy, or the literal that waits for room. */
    private int count;

    /** The distance of the match in hand, or before that its symbol. */
    private int distance;

    public Decompressor(boolean wrapped) {
        this.wrapped = wrapped;
        reset();
    }

    public void reset() {
        state = wrapped ? HEADER : BLOCK;
        fault = null;
        inLastBlock = ringIsFull = false;
        bits = bitCount = position = 0;
        checksum.reset();
    }

    public boolean isFinished() {
        return state == END;
    }

    public boolean needsDictionary() {
        return state == DICTIONARY;
    }

    public int checksum() {
        return !wrapped ? 0 : state == DICTIONARY ? dictionaryId : (int) checksum.getValue();
    }

    public void setDictionary(Span dictionary) {
        if (wrapped && (state != DICTIONARY || Checksums.ofDictionary(dictionary) != dictionaryId)) {
            throw new IllegalArgumentException();
        }
        while (dictionary.remaining() > 0) {
            int taken = Math.min(dictionary.remaining(), WINDOW - position);
            dictionary.read(ring, position, taken);
            position += taken;
            turnRing();
        }
        state = wrapped ? BLOCK : state;
    }

    /** Goes on until one of the spans is used up. What it decodes before a fault is written too. */
    public void run(Span input, Span output) throws DataFormatException {
        this.input = input;
        for (boolean again = fault == null; again; ) {
            int start = position;
            stop = start + Math.min(output.remaining(), WINDOW - start);
            while (step()) {
                continue;
            }
            output.write(ring, start, position - start);
            if (wrapped) {
                checksum.update(ring, start, position - start);
            }
            again = turnRing() && fault == null;
        }
        if (state == TRAILER && fault == null) {
            readTrailer();
        }
        this.input = null;
        if (fault != null) {
            throw new DataFormatException(fault);
        }
    }

    private boolean turnRing() {
        if (position < WINDOW) {
            return false;
        }
        position = 0;
        return ringIsFull = true;
    }

    /** Tells whether it got anywhere. So do the methods for each state. */
    private boolean step() {
        return switch (state) {
            case HEADER -> has(16) && readHeader();
            case DICTIONARY_ID -> has(32) && readDictionaryId();
            case BLOCK -> inLastBlock ? enter(TRAILER) : has(3) && startBlock();
            case STORED_LENGTH -> has(32) && readStoredLength();
            case STORED_BYTES -> copyStored();
            case TABLE_SIZES -> has(14) && readTableSizes();
            case HEADER_CODE -> readHeaderCode();
            case CODE_LENGTHS -> count < mainCount + distanceCount ? readCodeLengths() : defineTables();
            case SYMBOL -> readSymbol();
            case LITERAL -> position < stop && putLiteral();
            case DISTANCE -> readDistance();
            case DISTANCE_BITS -> readDistanceBits();
            case MATCH -> position < stop && copyMatch();
            default -> false;
        };
    }

    private boolean enter(int next) {
        state = next;
        return true;
    }

    private boolean fail(String message) {
        fault = message;
        return false;
    }

    private boolean has(int wanted) {
        for (; bitCount < wanted; bitCount += Byte.SIZE) {
            if (input.remaining() == 0) {
                return false;
            }
            bits |= (long) input.read() << bitCount;
        }
        return true;
    }

    private int take(int wanted) {
        int value = (int) (bits & (1L << wanted) - 1);
        bits >>>= wanted;
        bitCount -= wanted;
        return value;
    }

    /** The entry for the next code, which is not taken yet; -1 if the input ends within it. */
    private int peek(DecodingTable table) {
        int entry = table.decode((int) bits);
        for (; length(entry) > bitCount; entry = table.decode((int) bits)) {
            if (!has(bitCount + 1)) {
                return -1;
            }
        }
        return entry;
    }

    private boolean readHeader() {
        int header = take(8) << 8 | take(8);
        if (header % Format.HEADER_DIVISOR != 0) {
            return fail("incorrect header check");
        }
        if ((header >> 8 & 15) != Format.METHOD) {
            return fail("unknown compression method");
        }
        if (256 << (header >> 12) > WINDOW) {
            return fail("invalid window size");
        }
        return enter((header & Format.HAS_DICTIONARY) != 0 ? DICTIONARY_ID : BLOCK);
    }

    private boolean readDictionaryId() {
        dictionaryId = Integer.reverseBytes(take(32));
        return enter(DICTIONARY);
    }

    private void readTrailer() {
        take(bitCount % Byte.SIZE);
        if (!wrapped || has(32) && (Integer.reverseBytes(take(32)) == checksum() || fail("incorrect data check"))) {
            state = END;
        }
    }

    private boolean startBlock() {
        inLastBlock = take(1) != 0;
        switch (take(2)) {
            case Format.STORED:
                take(bitCount % Byte.SIZE);
                return enter(STORED_LENGTH);
            case Format.FIXED:
                defineFixedTables();
                return enter(SYMBOL);
            case Format.DYNAMIC:
                hasFixedTables = false;
                return enter(TABLE_SIZES);
            default:
                return fail("invalid block type");
        }
    }

    private boolean readStoredLength() {
        count = take(16);
        return (count ^ take(16)) == 0xffff ? enter(STORED_BYTES) : fail("invalid stored block lengths");
    }

    private boolean copyStored() {
        int taken = Math.min(count, Math.min(input.remaining(), stop - position));
        input.read(ring, position, taken);
        position += taken;
        count -= taken;
        return count == 0 && enter(BLOCK);
    }

    private void defineFixedTables() {
        if (!hasFixedTables) {
            for (int i = 0; i < lengths.length; i++) {
                lengths[i] = (byte) Format.fixedLength(i);
            }
            hasFixedTables = main.define(lengths, 0, FIXED_MAIN, false)
                    && distances.define(lengths, FIXED_MAIN, FIXED_DISTANCES, false);
        }
    }

    private boolean readTableSizes() {
        mainCount = Format.FIRST_LENGTH + take(5);
        distanceCount = 1 + take(5);
        headerCount = 4 + take(4);
        count = 0;
        boolean fits = mainCount <= MAIN_SYMBOLS && distanceCount <= DISTANCE_SYMBOLS;
        return fits ? enter(HEADER_CODE) : fail("too many length or distance symbols");
    }

    /** The header's own code borrows the main table. */
    private boolean readHeaderCode() {
        for (; count < HEADER_ORDER.length; count++) {
            if (count < headerCount && !has(3)) {
                return false;
            }
            lengths[HEADER_ORDER[count]] = (byte) (count < headerCount ? take(3) : 0);
        }
        count = 0;
        return main.define(lengths, 0, HEADER_ORDER.length, false) ? enter(CODE_LENGTHS)
                : fail("invalid code lengths set");
    }

    private boolean readCodeLengths() {
        int entry = peek(main);
        // With an empty code, zlib reads every bit as a length of zero.
        int symbol = symbol(entry) > Format.MANY_ZEROS ? 0 : symbol(entry);
        if (entry < 0 || !has(length(entry) + Format.extraBitsOfHeader(symbol))) {
            return false;
        }
        take(length(entry));
        if (symbol < Format.REPEAT_PREVIOUS) {
            lengths[count++] = (byte) symbol;
            return true;
        }
        int end = count + Format.leastRun(symbol) + take(Format.extraBitsOfHeader(symbol));
        if (end > mainCount + distanceCount || symbol == Format.REPEAT_PREVIOUS && count == 0) {
            return fail("invalid bit length repeat");
        }
        Arrays.fill(lengths, count, end, symbol == Format.REPEAT_PREVIOUS ? lengths[count - 1] : 0);
        count = end;
        return true;
    }

    private boolean defineTables() {
        if (lengths[END_OF_BLOCK] == 0) {
            return fail("invalid code -- missing end-of-block");
        }
        if (!main.define(lengths, 0, mainCount, true)) {
            return fail("invalid literal/lengths set");
        }
        return distances.define(lengths, mainCount, distanceCount, true) ? enter(SYMBOL)
                : fail("invalid distances set");
    }

    private boolean readSymbol() {
        if (input instanceof Span.OfArray source && bitCount < Byte.SIZE) {
            readQuickly(source);
        }
        int entry = peek(main);
        int symbol = symbol(entry);
        if (entry < 0 || symbol < MAIN_SYMBOLS && !has(length(entry) + Format.extraBitsOfLength(symbol))) {
            return false;
        }
        take(length(entry));
        if (symbol <= END_OF_BLOCK) {
            count = symbol;
            return enter(symbol == END_OF_BLOCK ? BLOCK : LITERAL);
        }
        if (symbol >= MAIN_SYMBOLS) {
            return fail("invalid literal/length code");
        }
        count = Format.leastLength(symbol) + take(Format.extraBitsOfLength(symbol));
        return enter(DISTANCE);
    }

    private boolean putLiteral() {
        ring[position++] = (byte) count;
        return enter(SYMBOL);
    }

    private boolean readDistance() {
        int entry = peek(distances);
        if (entry < 0) {
            return false;
        }
        take(length(entry));
        distance = symbol(entry);
        return distance < DISTANCE_SYMBOLS ? enter(DISTANCE_BITS) : fail("invalid distance code");
    }

    private boolean readDistanceBits() {
        if (!has(Format.extraBitsOfDistance(distance))) {
            return false;
        }
        distance = Format.leastDistance(distance) + take(Format.extraBitsOfDistance(distance));
        return enter(MATCH);
    }

    private boolean copyMatch() {
        if (distance > position && !ringIsFull) {
            return fail("invalid distance too far back");
        }
        int taken = Math.min(count, stop - position);
        position = repeat(ring, position, distance, taken);
        count -= taken;
        return count == 0 && enter(SYMBOL);
    }

    private static int repeat(byte[] ring, int position, int distance, int count) {
        for (int end = position + count; position < end; position++) {
            ring[position] = ring[position - distance & WINDOW - 1];
        }
        return position;
    }

    /**
     * Decodes while neither input nor room can run out. It stops before anything unusual, which the other
     * methods then meet.
     */
    private void readQuickly(Span.OfArray source) {
        byte[] bytes = source.array;
        int next = source.position;
        int held = (int) bits;
        int heldCount = bitCount;
        int at = position;
        int lastInput = source.limit - QUICK_INPUT;
        int lastOutput = stop - LONGEST_MATCH;
        while (next <= lastInput && at <= lastOutput) {
            for (; heldCount <= 24; heldCount += Byte.SIZE) {
                held |= (bytes[next++] & 0xff) << heldCount;
            }
            int entry = main.decode(held);
            int symbol = symbol(entry);
            if (symbol < END_OF_BLOCK) {
                ring[at++] = (byte) symbol;
                held >>>= length(entry);
                heldCount -= length(entry);
                continue;
            }
            if (symbol == END_OF_BLOCK || symbol >= MAIN_SYMBOLS) {
                break;
            }
            int start = next * Byte.SIZE - heldCount;
            int startHeld = held;
            int extra = Format.extraBitsOfLength(symbol);
            int length = Format.leastLength(symbol) + (held >>> length(entry) & (1 << extra) - 1);
            held >>>= length(entry) + extra;
            for (heldCount -= length(entry) + extra; heldCount <= 24; heldCount += Byte.SIZE) {
                held |= (bytes[next++] & 0xff) << heldCount;
            }
            entry = distances.decode(held);
            symbol = symbol(entry);
            held >>>= length(entry);
            for (heldCount -= length(entry); heldCount < 16; heldCount += Byte.SIZE) {
                held |= (bytes[next++] & 0xff) << heldCount;
            }
            extra = Format.extraBitsOfDistance(symbol);
            int back = Format.leastDistance(symbol) + (held & (1 << extra) - 1);
            if (symbol >= DISTANCE_SYMBOLS || back > at && !ringIsFull) {
                held = startHeld;
                heldCount = next * Byte.SIZE - start;
                break;
            }
            held >>>= extra;
            heldCount -= extra;
            at = repeat(ring, at, back, length);
        }
        position = at;
        source.position = next - heldCount / Byte.SIZE;
        bitCount = heldCount % Byte.SIZE;
        bits = held & (1 << bitCount) - 1;
    }
}
