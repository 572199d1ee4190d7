package cortado.library.zlib;

import java.nio.ByteBuffer;

/** Bytes to read, or room to write in. Using them moves its start. */
public abstract class Span {
    private Span() {}

    public static Span of(byte[] array, int offset, int count) {
        if (offset < 0 || count < 0 || offset > array.length - count) {
            throw new ArrayIndexOutOfBoundsException();
        }
        return new OfArray(array, offset, offset + count);
    }

    public static Span of(ByteBuffer buffer) {
        return new OfBuffer(buffer);
    }

    public static Span empty() {
        return of(new byte[0], 0, 0);
    }

    public abstract int remaining();

    /** Unsigned. */
    abstract int read();

    abstract void read(byte[] target, int offset, int count);

    abstract void write(byte[] source, int offset, int count);

    /** A negative count goes back. */
    abstract void skip(int count);

    static final class OfArray extends Span {
        final byte[] array;
        final int limit;
        int position;

        private OfArray(byte[] array, int position, int limit) {
            this.array = array;
            this.position = position;
            this.limit = limit;
        }

        @Override
        public int remaining() {
            return limit - position;
        }

        @Override
        int read() {
            return array[position++] & 0xff;
        }

        @Override
        void read(byte[] target, int offset, int count) {
            System.arraycopy(array, position, target, offset, count);
            position += count;
        }

        @Override
        void write(byte[] source, int offset, int count) {
            System.arraycopy(source, offset, array, position, count);
            position += count;
        }

        @Override
        void skip(int count) {
            position += count;
        }
    }

    private static final class OfBuffer extends Span {
        private final ByteBuffer buffer;

        OfBuffer(ByteBuffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public int remaining() {
            return buffer.remaining();
        }

        @Override
        int read() {
            return buffer.get() & 0xff;
        }

        @Override
        void read(byte[] target, int offset, int count) {
            buffer.get(target, offset, count);
        }

        @Override
        void write(byte[] source, int offset, int count) {
            buffer.put(source, offset, count);
        }

        @Override
        void skip(int count) {
            buffer.position(buffer.position() + count);
        }
    }
}
