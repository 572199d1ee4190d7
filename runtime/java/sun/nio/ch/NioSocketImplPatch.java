package sun.nio.ch;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.runtime.Memory;
import cortado.runtime.NativeMemory;
import cortado.system.Kernel;
import java.io.FileDescriptor;
import java.io.IOException;

/** Copies through plain native memory. The JDK keeps direct buffers for each thread, which takes far more code. */
@Patch
final class NioSocketImplPatch {
    @Alias private static NativeDispatcher nd;

    @Replace
    private int tryRead(FileDescriptor socket, byte[] bytes, int offset, int most) throws IOException {
        Address copy = Kernel.allocate(most);
        try {
            int count = nd.read(socket, copy.toLong(), most);
            Memory.copyIn(copy, bytes, offset, Math.max(count, 0));
            return count;
        } finally {
            NativeMemory.free(copy);
        }
    }

    @Replace
    private int tryWrite(FileDescriptor socket, byte[] bytes, int offset, int count) throws IOException {
        Address copy = Kernel.allocate(count);
        try {
            Memory.copyOut(bytes, offset, copy, count);
            return nd.write(socket, copy.toLong(), count);
        } finally {
            NativeMemory.free(copy);
        }
    }
}
