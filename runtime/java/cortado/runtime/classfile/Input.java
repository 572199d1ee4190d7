package cortado.runtime.classfile;

/** A cursor over big-endian bytes. Reading past its end is a {@link ClassFormatError}. */
public final class Input {
    private final byte[] bytes;
    int position;
    int end;

    public Input(byte[] bytes, int position, int end) {
        this.bytes = bytes;
        this.position = position;
        this.end = end;
    }

    public static int u2(byte[] bytes, int offset) {
        return (bytes[offset] & 0xff) << 8 | bytes[offset + 1] & 0xff;
    }

    public static int s4(byte[] bytes, int offset) {
        return u2(bytes, offset) << 16 | u2(bytes, offset + 2);
    }

    /** The caller that knows the class and the member adds them to the message. */
    public static void require(boolean condition, String problem) {
        if (!condition) {
            throw new ClassFormatError(problem);
        }
    }

    public int u1() {
        return bytes[skip(1)] & 0xff;
    }

    public int u2() {
        return u2(bytes, skip(2));
    }

    int s4() {
        return s4(bytes, skip(4));
    }

    /** Reads the length of a list whose items take at least {@code size} bytes, so that a false one takes no memory. */
    public int count(int size) {
        int count = u2();
        position = skip(count * size);
        return count;
    }

    /** Gives the offset of the bytes that it passes. */
    int skip(int count) {
        require(count >= 0 && count <= end - position, "truncated data");
        position += count;
        return position - count;
    }

    public void requireEnd() {
        require(position == end, "extra bytes");
    }
}
