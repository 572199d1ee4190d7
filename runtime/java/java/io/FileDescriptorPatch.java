package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.Kernel;
import cortado.system.SystemCall;

@Patch
public final class FileDescriptorPatch {
    @Alias private int fd;

    private FileDescriptorPatch() {}

    /** -1 if it is closed. */
    public static int numberOf(FileDescriptor file) {
        return ((FileDescriptorPatch) (Object) file).fd;
    }

    public static void setNumber(FileDescriptor file, int number) {
        ((FileDescriptorPatch) (Object) file).fd = number;
    }

    @Replace
    private static void initIDs() {}

    @Replace
    private static long getHandle(int descriptor) {
        return -1;
    }

    /** Only asked of the standard streams, which are made at build time. */
    @Replace
    private static boolean getAppend(int descriptor) {
        return false;
    }

    @Replace
    public void sync() throws SyncFailedException {
        if (Kernel.call(SystemCall.FSYNC, fd, 0, 0) < 0) {
            throw new SyncFailedException("sync failed");
        }
    }

    @Replace
    private void close0() throws IOException {
        int descriptor = fd;
        fd = -1;
        if (descriptor >= 0) {
            Errno.check(Descriptors.release(descriptor));
        }
    }
}
