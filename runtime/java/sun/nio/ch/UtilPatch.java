package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.FileDescriptor;
import java.nio.MappedBuffers;
import java.nio.MappedByteBuffer;

/** No mapping is synchronous: that needs persistent memory, and the channel refuses it. */
@Patch
final class UtilPatch {
    @Replace
    static MappedByteBuffer newMappedByteBuffer(
            int size, long address, FileDescriptor file, Runnable unmapper, boolean synchronous) {
        return MappedBuffers.writable(size, address, file, unmapper);
    }

    @Replace
    static MappedByteBuffer newMappedByteBufferR(
            int size, long address, FileDescriptor file, Runnable unmapper, boolean synchronous) {
        return MappedBuffers.readOnly(size, address, file, unmapper);
    }
}
