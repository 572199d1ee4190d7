package java.util.zip;

import cortado.library.zlib.Compressor;
import cortado.library.zlib.Span;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;

/** Keeps its state on the Java heap, so it needs no cleaner. */
public class Deflater {
    public static final int DEFLATED = 8;
    public static final int NO_COMPRESSION = 0;
    public static final int BEST_SPEED = 1;
    public static final int BEST_COMPRESSION = 9;
    public static final int DEFAULT_COMPRESSION = -1;
    public static final int DEFAULT_STRATEGY = 0;
    public static final int FILTERED = 1;
    public static final int HUFFMAN_ONLY = 2;
    public static final int NO_FLUSH = 0;
    public static final int SYNC_FLUSH = 2;
    public static final int FULL_FLUSH = 3;

    private final Object lock = new Object();
    private Compressor engine;
    private Span input = Span.empty();
    private int level;
    private int strategy;

    /** Whether the engine has yet to take the level and the strategy. */
    private boolean changed;

    private boolean finishing;
    private boolean finished;
    private long bytesRead;
    private long bytesWritten;

    public Deflater() {
        this(DEFAULT_COMPRESSION);
    }

    public Deflater(int level) {
        this(level, false);
    }

    public Deflater(int level, boolean nowrap) {
        this.level = level;
        engine = new Compressor(level, !nowrap);
    }

    public void setInput(byte[] input) {
        setInput(input, 0, input.length);
    }

    public void setInput(byte[] input, int offset, int count) {
        setInput(Span.of(input, offset, count));
    }

    public void setInput(ByteBuffer input) {
        setInput(Span.of(Objects.requireNonNull(input)));
    }

    public void setDictionary(byte[] dictionary) {
        setDictionary(dictionary, 0, dictionary.length);
    }

    public void setDictionary(byte[] dictionary, int offset, int count) {
        setDictionary(Span.of(dictionary, offset, count));
    }

    public void setDictionary(ByteBuffer dictionary) {
        setDictionary(Span.of(dictionary));
    }

    public void setStrategy(int strategy) {
        if (strategy < DEFAULT_STRATEGY || strategy > HUFFMAN_ONLY) {
            throw new IllegalArgumentException();
        }
        synchronized (lock) {
            changed |= strategy != this.strategy;
            this.strategy = strategy;
        }
    }

    public void setLevel(int level) {
        if (level < DEFAULT_COMPRESSION || level > BEST_COMPRESSION) {
            throw new IllegalArgumentException("invalid compression level");
        }
        synchronized (lock) {
            changed |= level != this.level;
            this.level = level;
        }
    }

    public boolean needsInput() {
        synchronized (lock) {
            return input.remaining() == 0;
        }
    }

    public void finish() {
        synchronized (lock) {
            finishing = true;
        }
    }

    public boolean finished() {
        synchronized (lock) {
            return finished;
        }
    }

    public int deflate(byte[] output) {
        return deflate(output, 0, output.length, NO_FLUSH);
    }

    public int deflate(byte[] output, int offset, int count) {
        return deflate(output, offset, count, NO_FLUSH);
    }

    public int deflate(byte[] output, int offset, int count, int flush) {
        return deflate(Span.of(output, offset, count), flush);
    }

    public int deflate(ByteBuffer output) {
        return deflate(output, NO_FLUSH);
    }

    public int deflate(ByteBuffer output, int flush) {
        if (output.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        return deflate(Span.of(output), flush);
    }

    public int getAdler() {
        synchronized (lock) {
            return open().checksum();
        }
    }

    public int getTotalIn() {
        return (int) getBytesRead();
    }

    public int getTotalOut() {
        return (int) getBytesWritten();
    }

    public long getBytesRead() {
        synchronized (lock) {
            open();
            return bytesRead;
        }
    }

    public long getBytesWritten() {
        synchronized (lock) {
            open();
            return bytesWritten;
        }
    }

    public void reset() {
        synchronized (lock) {
            open().reset();
            input = Span.empty();
            finishing = finished = false;
            bytesRead = bytesWritten = 0;
        }
    }

    public void end() {
        synchronized (lock) {
            engine = null;
            input = Span.empty();
        }
    }

    boolean shouldFinish() {
        synchronized (lock) {
            return finishing;
        }
    }

    private void setInput(Span span) {
        synchronized (lock) {
            input = span;
        }
    }

    private void setDictionary(Span dictionary) {
        synchronized (lock) {
            open().setDictionary(dictionary);
        }
    }

    private int deflate(Span output, int flush) {
        if (flush != NO_FLUSH && flush != SYNC_FLUSH && flush != FULL_FLUSH) {
            throw new IllegalArgumentException();
        }
        synchronized (lock) {
            int available = input.remaining();
            int room = output.remaining();
            if (changed) {
                changed = !open().change(level, strategy, input, output);
            } else {
                open().run(input, output, finishing ? Compressor.FINISH : flush);
                finished = engine.isFinished();
            }
            bytesRead += available - input.remaining();
            bytesWritten += room - output.remaining();
            return room - output.remaining();
        }
    }

    private Compressor open() {
        return Objects.requireNonNull(engine, "Deflater has been closed");
    }
}
