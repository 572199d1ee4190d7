package sun.nio.ch;

import static cortado.runtime.Address.of;

import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.runtime.Parts;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.FileLocks;
import cortado.system.FileStreams;
import cortado.system.Kernel;
import cortado.system.Mappings;
import cortado.system.Sockets;
import cortado.system.SystemCall;
import cortado.system.Volume;
import java.io.FileDescriptor;
import java.io.IOException;

/** The natives of {@code FileDispatcherImpl}, which from Java 21 on are those of its superclass. */
final class FileNatives {
    // The JDK's own numbers for the modes of mapping.
    private static final int READ_ONLY = 0;
    private static final int PRIVATE = 2;

    private FileNatives() {}

    @Replace
    static int read0(FileDescriptor file, long address, int count) throws IOException {
        return Outcomes.ofRead(Outcomes.transfer(SystemCall.READ, file, address, count));
    }

    @Replace
    static long readv0(FileDescriptor file, long address, int count) throws IOException {
        return Outcomes.ofRead(Outcomes.transfer(SystemCall.READV, file, address, count));
    }

    @Replace
    static int pread0(FileDescriptor file, long address, int count, long position) throws IOException {
        return Outcomes.ofRead(
                Kernel.callWithOffset(SystemCall.PREAD64, IOUtil.fdVal(file), of(address), count, position));
    }

    @Replace
    static int write0(FileDescriptor file, long address, int count) throws IOException {
        return Outcomes.ofWrite(Outcomes.transfer(SystemCall.WRITE, file, address, count));
    }

    @Replace
    static long writev0(FileDescriptor file, long address, int count) throws IOException {
        return Outcomes.ofWrite(Outcomes.transfer(SystemCall.WRITEV, file, address, count));
    }

    @Replace
    static int pwrite0(FileDescriptor file, long address, int count, long position) throws IOException {
        return Outcomes.ofWrite(
                Kernel.callWithOffset(SystemCall.PWRITE64, IOUtil.fdVal(file), of(address), count, position));
    }

    @Replace
    static int force0(FileDescriptor file, boolean metadata) throws IOException {
        return Errno.check(Kernel.call(metadata ? SystemCall.FSYNC : SystemCall.FDATASYNC, IOUtil.fdVal(file), 0, 0));
    }

    /** A negative position only asks. */
    @Replace
    static long seek0(FileDescriptor file, long position) throws IOException {
        return position < 0 ? FileStreams.position(file) : FileStreams.seek(file, position, Descriptors.SEEK_SET);
    }

    @Replace
    static int truncate0(FileDescriptor file, long size) throws IOException {
        return Errno.check(Descriptors.truncate(IOUtil.fdVal(file), size));
    }

    @Replace
    static long size0(FileDescriptor file) throws IOException {
        return FileStreams.size(file);
    }

    @Replace
    static int lock0(FileDescriptor file, boolean blocking, long position, long size, boolean shared)
            throws IOException {
        int result = FileLocks.lock(IOUtil.fdVal(file), position, size, shared, blocking);
        if (!blocking && (result == -Errno.EAGAIN || result == -Errno.EACCES)) {
            return FileDispatcher.NO_LOCK;
        }
        return result == -Errno.EINTR ? FileDispatcher.INTERRUPTED : Errno.check(result);
    }

    @Replace
    static void release0(FileDescriptor file, long position, long size) throws IOException {
        Errno.check(FileLocks.unlock(IOUtil.fdVal(file), position, size));
    }

    @Replace
    static void closeIntFD(int descriptor) throws IOException {
        if (descriptor != -1) {
            Errno.check(Descriptors.close(descriptor));
        }
    }

    /** Closes the file but keeps its number, so that a thread that is about to use that meets an end or an error. */
    static void abandon(FileDescriptor file) throws IOException {
        if (Parts.threads()) {
            Errno.check(Sockets.replaceWithDeadEnd(IOUtil.fdVal(file)));
        }
    }

    /** The file was opened for direct transfers. This gives the alignment that they need. */
    @Replace
    static int setDirect0(FileDescriptor file) throws IOException {
        Volume volume = Volume.holding(IOUtil.fdVal(file));
        Errno.check(volume.error);
        return (int) volume.blockSize;
    }

    static void duplicate(FileDescriptor source, FileDescriptor target) throws IOException {
        Errno.check(Descriptors.replace(IOUtil.fdVal(target), IOUtil.fdVal(source)));
    }

    static long mapFile(FileDescriptor file, int mode, long position, long length) throws IOException {
        return Mappings.map(IOUtil.fdVal(file), position, length, mode != READ_ONLY, mode != PRIVATE);
    }

    static int unmapFile(long address, long length) {
        return Kernel.call(SystemCall.MUNMAP, of(address), of(length), Address.zero());
    }

    static long sendFile(FileDescriptor source, long position, long count, FileDescriptor target) throws IOException {
        Address offset = Address.onStack(8);
        offset.storeLong(0, position);
        int result = Kernel.interruptible(SystemCall.SENDFILE, of(IOUtil.fdVal(target)), of(IOUtil.fdVal(source)),
                offset, of(count), Address.zero(), Address.zero());
        return result == -Errno.EINVAL ? IOStatus.UNSUPPORTED_CASE : Outcomes.ofWrite(result);
    }
}
