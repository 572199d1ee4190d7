package cortado.library.zlib;

import java.util.Arrays;

/** Compressed data that waits for the caller to take it. */
final class BitOutput {
    private byte[] bytes = new byte[512];
    private int start;
    private int end;
    private int bits;

    /** How many bits wait for their byte to fill. */
    private int bitCount;

    void clear() {
        start = end = bits = bitCount = 0;
    }

    boolean hasBytes() {
        return start < end;
    }

    int spareBits() {
        return bitCount;
    }

    /** At most 16 bits. */
    void put(int value, int count) {
        reserve(2);
        bits |= value << bitCount;
        for (bitCount += count; bitCount >= Byte.SIZE; bitCount -= Byte.SIZE, bits >>>= Byte.SIZE) {
            bytes[end++] = (byte) bits;
        }
    }

    void putBigEndian(int value, int byteCount) {
        while (byteCount > 0) {
            put(value >>> Byte.SIZE * --byteCount & 0xff, Byte.SIZE);
        }
    }

    void align() {
        put(0, -bitCount & 7);
    }

    void putBytes(byte[] source, int offset, int count) {
        reserve(count);
        System.arraycopy(source, offset, bytes, end, count);
        end += count;
    }

    void drainTo(Span output) {
        int count = Math.min(end - start, output.remaining());
        output.write(bytes, start, count);
        start += count;
        if (start == end) {
            start = end = 0;
        }
    }

    private void reserve(int count) {
        if (count > bytes.length - end) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, end + count));
        }
    }
}
