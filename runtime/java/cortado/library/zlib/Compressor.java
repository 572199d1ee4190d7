package cortado.library.zlib;

import static cortado.library.zlib.Format.SHORTEST_MATCH;
import static cortado.library.zlib.Format.WINDOW;
import static java.util.zip.Deflater.FILTERED;
import static java.util.zip.Deflater.FULL_FLUSH;
import static java.util.zip.Deflater.HUFFMAN_ONLY;
import static java.util.zip.Deflater.NO_FLUSH;

import java.util.zip.Adler32;
import java.util.zip.Deflater;

/**
 * Writes a DEFLATE stream. Every decision is the one that zlib makes with its default sizes, so for the same calls
 * the bytes are those that a JVM gives.
 */
public final class Compressor {
    /** Beside {@link Deflater}'s kinds of flush, in the order of strength: end the block, and end the stream. */
    private static final int END_BLOCK = 1;
    public static final int FINISH = 4;

    /** In place of the last flush: there has been no call, or the last one ran out of room. */
    private static final int NEVER_RUN = -2;
    private static final int INTERRUPTED = -1;

    private static final int DEFAULT_LEVEL = 6;
    private static final int FIRST_LAZY_LEVEL = 4;
    private static final int NO_MATCH = SHORTEST_MATCH - 1;

    /** A shortest match from farther away costs more than its literals. */
    private static final int FAR = 4096;

    private static final int MOST_STORED = 0xffff;

    private final boolean wrapped;
    private final Adler32 checksum = new Adler32();
    private final History history = new History();
    private final BitOutput pending = new BitOutput();
    private final Block block = new Block(pending);

    private int level;
    private int strategy;
    private int lastFlush;
    private boolean hasHeader;
    private boolean hasLastBlock;
    private boolean hasTrailer;

    /** The lazy search holds back the byte before the position, and the match that starts there. */
    private boolean holdsByte;
    private int heldLength;

    /**
     * What a greedy match must beat. The methods leave this and {@link #heldLength} at 0 or at {@link #NO_MATCH},
     * which changes the matches that zlib finds after a change of method.
     */
    private int greedyFloor;

    private Span input;
    private Span output;

    public Compressor(int level, boolean wrapped) {
        this.level = resolve(level);
        this.wrapped = wrapped;
        reset();
    }

    public void reset() {
        history.clear();
        history.checksum = wrapped ? checksum : null;
        checksum.reset();
        pending.clear();
        block.clear();
        lastFlush = NEVER_RUN;
        hasHeader = hasTrailer = !wrapped;
        hasLastBlock = holdsByte = false;
        heldLength = greedyFloor = NO_MATCH;
    }

    public boolean isFinished() {
        return hasLastBlock && hasTrailer && !pending.hasBytes();
    }

    public int checksum() {
        return (int) checksum.getValue();
    }

    public void setDictionary(Span dictionary) {
        if (wrapped && hasHeader || history.ahead > 0) {
            throw new IllegalArgumentException();
        }
        if (dictionary.remaining() >= WINDOW) {
            byte[] unused = new byte[dictionary.remaining() - WINDOW];
            history.read(dictionary, unused, 0, unused.length);
            history.clear();
        }
        for (history.fill(dictionary); history.ahead >= SHORTEST_MATCH; history.fill(dictionary)) {
            for (; history.ahead >= SHORTEST_MATCH; history.advance(1)) {
                history.link(history.position);
            }
        }
        history.unhashed = history.ahead;
        history.advance(history.ahead);
        history.blockStart = history.position;
        holdsByte = false;
        heldLength = greedyFloor = NO_MATCH;
    }

    /** Tells whether it could. A change of method first ends the block, which takes all the input, and room. */
    public boolean change(int newLevel, int newStrategy, Span input, Span output) {
        newLevel = resolve(newLevel);
        boolean sameMethod = newLevel == 0 == (level == 0) && newLevel < FIRST_LAZY_LEVEL == level < FIRST_LAZY_LEVEL;
        if ((!sameMethod || newStrategy != strategy) && lastFlush != NEVER_RUN) {
            run(input, output, END_BLOCK);
            if (input.remaining() > 0 || history.position + history.ahead != history.blockStart) {
                return false;
            }
        }
        if (newLevel != level) {
            history.settleChains();
        }
        level = newLevel;
        strategy = newStrategy;
        return true;
    }

    public void run(Span input, Span output, int flush) {
        if (output.remaining() == 0) {
            return;
        }
        this.input = input;
        this.output = output;
        boolean isRepeated = !pending.hasBytes() && input.remaining() == 0 && flush <= lastFlush && flush != FINISH;
        lastFlush = flush;
        if (!isRepeated && drain()) {
            proceed(flush);
        }
        lastFlush = output.remaining() == 0 ? INTERRUPTED : flush;
        this.input = this.output = null;
    }

    private static int resolve(int level) {
        if (level < Deflater.DEFAULT_COMPRESSION || level > Deflater.BEST_COMPRESSION) {
            throw new IllegalArgumentException();
        }
        return level == Deflater.DEFAULT_COMPRESSION ? DEFAULT_LEVEL : level;
    }

    /** Tells whether there is room left. */
    private boolean drain() {
        pending.drainTo(output);
        return output.remaining() > 0;
    }

    private void proceed(int flush) {
        if (!hasHeader) {
            writeHeader();
            if (!drain() && pending.hasBytes()) {
                return;
            }
        }
        boolean hasWork = !hasLastBlock && (input.remaining() > 0 || history.ahead > 0 || flush != NO_FLUSH);
        if (hasWork && !(level == 0 ? store(flush) : compress(flush))) {
            return;
        }
        if (hasLastBlock && !hasTrailer) {
            pending.putBigEndian(checksum(), Integer.BYTES);
            hasTrailer = true;
        } else if (hasWork && !hasLastBlock && flush != END_BLOCK) {
            block.startStored(0, false);
            if (flush == FULL_FLUSH) {
                history.clear();
            }
        }
        drain();
    }

    private void writeHeader() {
        boolean hasDictionary = history.position != 0;
        int speed = strategy == HUFFMAN_ONLY || level < 2 ? 0 : 2 + Integer.signum(level - DEFAULT_LEVEL);
        int header = 7 << 12 | Format.METHOD << 8 | speed << 6 | (hasDictionary ? Format.HAS_DICTIONARY : 0);
        pending.putBigEndian(header + Format.HEADER_DIVISOR - header % Format.HEADER_DIVISOR, 2);
        pending.putBigEndian(checksum(), hasDictionary ? Integer.BYTES : 0);
        checksum.reset();
        hasHeader = true;
    }

    /** Tells whether all input is in finished blocks, as a flush asks, with room left. */
    private boolean compress(int flush) {
        int wanted = strategy == HUFFMAN_ONLY ? 1 : History.ENOUGH_AHEAD;
        Effort effort = Effort.OF_LEVEL[level];
        while (true) {
            if (history.ahead < wanted) {
                history.fill(input);
                if (history.ahead < wanted && flush == NO_FLUSH) {
                    return false;
                }
                if (history.ahead == 0) {
                    return finishBlock(flush);
                }
            }
            if (strategy == HUFFMAN_ONLY) {
                takeLiteral();
                heldLength = 0;
            } else if (level < FIRST_LAZY_LEVEL) {
                takeGreedily(effort);
            } else {
                takeLazily(effort);
            }
            if (block.isFull() && !writeBlock(history.position - (holdsByte ? 1 : 0), false)) {
                return false;
            }
        }
    }

    private boolean finishBlock(int flush) {
        if (holdsByte) {
            block.addLiteral(history.bytes[history.position - 1]);
            holdsByte = false;
        }
        history.unhashed = strategy == HUFFMAN_ONLY ? 0 : Math.min(history.position, SHORTEST_MATCH - 1);
        hasLastBlock = flush == FINISH;
        return block.isEmpty() && !hasLastBlock || writeBlock(history.position, hasLastBlock);
    }

    private boolean writeBlock(int end, boolean isLast) {
        block.write(history.bytes, history.blockStart, end - history.blockStart, isLast);
        history.blockStart = end;
        return drain();
    }

    private void takeLiteral() {
        block.addLiteral(history.bytes[history.position]);
        history.advance(1);
    }

    private void takeGreedily(Effort effort) {
        int candidate = history.firstCandidate();
        int length = candidate == 0 ? heldLength : history.longestMatch(candidate, greedyFloor, effort);
        if (length < SHORTEST_MATCH) {
            takeLiteral();
            heldLength = length;
            return;
        }
        heldLength = 0;
        block.addMatch(history.position - history.matchStart, length);
        if (length <= effort.patience && history.ahead - length >= SHORTEST_MATCH) {
            for (int i = 1; i < length; i++) {
                history.link(history.position + i);
            }
        }
        history.advance(length);
    }

    /** Takes a match only once it is known that no longer one starts at the next byte. */
    private void takeLazily(Effort effort) {
        int candidate = history.firstCandidate();
        int heldStart = history.matchStart;
        int length = NO_MATCH;
        if (candidate != 0 && heldLength < effort.patience) {
            length = history.longestMatch(candidate, heldLength, effort);
            if (length <= 5 && strategy == FILTERED
                    || length == SHORTEST_MATCH && history.position - history.matchStart > FAR) {
                length = NO_MATCH;
            }
        }
        if (heldLength >= SHORTEST_MATCH && length <= heldLength) {
            block.addMatch(history.position - 1 - heldStart, heldLength);
            for (int i = 1; i < heldLength - 1 && i <= history.ahead - SHORTEST_MATCH; i++) {
                history.link(history.position + i);
            }
            history.advance(heldLength - 1);
            holdsByte = false;
            heldLength = NO_MATCH;
            greedyFloor = 0;
            return;
        }
        if (holdsByte) {
            block.addLiteral(history.bytes[history.position - 1]);
        }
        history.advance(1);
        holdsByte = true;
        greedyFloor = heldLength;
        heldLength = length;
    }

    /** As {@link #compress}, for level 0. Blocks are as long as the room allows, and short ones wait for more input. */
    private boolean store(int flush) {
        int before = input.remaining();
        storeDirectly(flush);
        remember(before - input.remaining());
        if (hasLastBlock || flush != NO_FLUSH && flush != FINISH && input.remaining() == 0 && waiting() == 0) {
            return true;
        }
        if (input.remaining() > history.bytes.length - history.position && history.blockStart >= WINDOW) {
            history.slide();
        }
        int count = Math.min(input.remaining(), history.bytes.length - history.position);
        history.read(input, history.bytes, history.position, count);
        history.passUnhashed(count);
        int length = Math.min(waiting(), MOST_STORED + 1 - storedHeaderBytes());
        boolean isAll = input.remaining() == 0 && length == waiting();
        if (length >= WINDOW || isAll && (flush == FINISH || flush != NO_FLUSH && length > 0)) {
            writeStored(length, isAll && flush == FINISH);
        }
        return false;
    }

    private void storeDirectly(int flush) {
        while (!hasLastBlock && output.remaining() >= storedHeaderBytes()) {
            long available = (long) waiting() + input.remaining();
            int length = (int) Math.min(available, Math.min(MOST_STORED, output.remaining() - storedHeaderBytes()));
            boolean isDue = length == available && (flush == FINISH || flush != NO_FLUSH && length > 0);
            if (length < WINDOW && !isDue) {
                return;
            }
            writeStored(length, isDue && flush == FINISH);
        }
    }

    /** Takes what waits in the history, and the rest from the input. */
    private void writeStored(int length, boolean isLast) {
        int old = Math.min(length, waiting());
        byte[] fresh = new byte[length - old];
        history.read(input, fresh, 0, fresh.length);
        block.startStored(length, isLast);
        pending.putBytes(history.bytes, history.blockStart, old);
        pending.putBytes(fresh, 0, fresh.length);
        history.blockStart += old;
        hasLastBlock = isLast;
        drain();
    }

    /** Copies input that has been stored into the history, where a higher level may later find matches. */
    private void remember(int count) {
        if (count == 0) {
            return;
        }
        if (count >= WINDOW) {
            history.clear();
            count = WINDOW;
        } else if (history.bytes.length - history.position <= count) {
            history.slide();
        }
        input.skip(-count);
        input.read(history.bytes, history.position, count);
        history.passUnhashed(count);
        history.blockStart = history.position;
    }

    private int waiting() {
        return history.position - history.blockStart;
    }

    private int storedHeaderBytes() {
        return (pending.spareBits() + 3 + 7) / Byte.SIZE + 4;
    }
}
