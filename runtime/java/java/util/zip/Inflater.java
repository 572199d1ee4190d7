package java.util.zip;

import cortado.library.zlib.Decompressor;
import cortado.library.zlib.Span;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;

/** Keeps its state on the Java heap, so it needs no cleaner. */
public class Inflater {
    private final Object lock = new Object();
    private Decompressor engine;
    private Span input = Span.empty();
    private boolean finished;
    private boolean filledOutput;
    private long bytesRead;
    private long bytesWritten;

    public Inflater() {
        this(false);
    }

    public Inflater(boolean nowrap) {
        engine = new Decompressor(!nowrap);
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

    public int getRemaining() {
        synchronized (lock) {
            return input.remaining();
        }
    }

    public boolean needsInput() {
        synchronized (lock) {
            return input.remaining() == 0;
        }
    }

    public boolean needsDictionary() {
        synchronized (lock) {
            return engine != null && engine.needsDictionary();
        }
    }

    public boolean finished() {
        synchronized (lock) {
            return finished;
        }
    }

    public int inflate(byte[] output) throws DataFormatException {
        return inflate(output, 0, output.length);
    }

    public int inflate(byte[] output, int offset, int count) throws DataFormatException {
        return inflate(Span.of(output, offset, count));
    }

    public int inflate(ByteBuffer output) throws DataFormatException {
        if (output.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        return inflate(Span.of(output));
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
            finished = filledOutput = false;
            bytesRead = bytesWritten = 0;
        }
    }

    public void end() {
        synchronized (lock) {
            engine = null;
            input = Span.empty();
        }
    }

    /** Whether there may be more output with no more input. */
    boolean hasPendingOutput() {
        return filledOutput && !finished;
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

    private int inflate(Span output) throws DataFormatException {
        synchronized (lock) {
            int available = input.remaining();
            int room = output.remaining();
            try {
                open().run(input, output);
            } finally {
                bytesRead += available - input.remaining();
                bytesWritten += room - output.remaining();
            }
            finished = engine.isFinished();
            filledOutput = output.remaining() == 0;
            return room - output.remaining();
        }
    }

    private Decompressor open() {
        return Objects.requireNonNull(engine, "Inflater has been closed");
    }
}
