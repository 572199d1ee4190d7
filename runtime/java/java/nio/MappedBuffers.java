package java.nio;

import java.io.FileDescriptor;

/** Makes the buffers of mapped files, whose constructors the JDK reaches by reflection. */
public final class MappedBuffers {
    private MappedBuffers() {}

    public static MappedByteBuffer writable(int size, long address, FileDescriptor file, Runnable unmapper) {
        return new DirectByteBuffer(size, address, file, unmapper, false, null);
    }

    public static MappedByteBuffer readOnly(int size, long address, FileDescriptor file, Runnable unmapper) {
        return new DirectByteBufferR(size, address, file, unmapper, false, null);
    }
}
