package java.nio;

/** Direct buffers as JNI sees them. */
public final class NativeBuffers {
    private NativeBuffers() {}

    /** A buffer over memory that C owns. */
    public static ByteBuffer wrap(long address, int capacity) {
        return new DirectByteBuffer(address, capacity, null, null);
    }

    public static long addressOf(Buffer buffer) {
        return buffer.address;
    }
}
