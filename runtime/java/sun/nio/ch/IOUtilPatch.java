package sun.nio.ch;

import static cortado.runtime.Address.of;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.Kernel;
import cortado.system.SystemCall;
import java.io.FileDescriptor;
import java.io.FileDescriptorPatch;
import java.io.IOException;

@Patch
final class IOUtilPatch {
    private static final int DRAINED_BYTES = 16;

    @Replace
    static void initIDs() {}

    @Replace
    static int iovMax() {
        return 1024;
    }

    @Replace
    @Since(21)
    static long writevMax() {
        return Integer.MAX_VALUE;
    }

    @Replace
    static int fdLimit() {
        return Kernel.descriptorLimit();
    }

    @Replace
    public static int fdVal(FileDescriptor file) {
        return FileDescriptorPatch.numberOf(file);
    }

    @Replace
    static void setfdVal(FileDescriptor file, int number) {
        FileDescriptorPatch.setNumber(file, number);
    }

    @Replace
    public static void configureBlocking(FileDescriptor file, boolean blocking) throws IOException {
        Errno.check(Descriptors.setBlocking(fdVal(file), blocking));
    }

    /** The end for reading is in the high half. */
    @Replace
    static long makePipe(boolean blocking) throws IOException {
        int[] ends = new int[2];
        Errno.check(Descriptors.pipe(ends, blocking ? 0 : Descriptors.O_NONBLOCK));
        return (long) ends[0] << 32 | ends[1];
    }

    @Replace
    static int write1(int descriptor, byte value) throws IOException {
        return Outcomes.ofWrite(Descriptors.writeFully(descriptor, new byte[] {value}, 0, 1));
    }

    /** Reads all that is waiting, and tells whether there was any. */
    @Replace
    static boolean drain(int descriptor) throws IOException {
        boolean any = false;
        for (int count = DRAINED_BYTES; count == DRAINED_BYTES; any |= count > 0) {
            count = discard(descriptor, DRAINED_BYTES);
        }
        return any;
    }

    @Replace
    static int drain1(int descriptor) throws IOException {
        return discard(descriptor, 1);
    }

    private static int discard(int descriptor, int most) throws IOException {
        int result = Kernel.call(SystemCall.READ, of(descriptor), Address.onStack(DRAINED_BYTES), of(most));
        return result == -Errno.EAGAIN ? 0 : Errno.check(result);
    }
}
