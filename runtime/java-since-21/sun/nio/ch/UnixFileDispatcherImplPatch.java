package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Errno;
import cortado.system.FileStatus;
import cortado.system.FileStreams;
import cortado.system.Mappings;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch(with = FileNatives.class)
final class UnixFileDispatcherImplPatch {
    @Replace
    static long allocationGranularity0() {
        return Mappings.ALIGNMENT;
    }

    @Replace
    static long map0(FileDescriptor file, int mode, long position, long length, boolean synchronous)
            throws IOException {
        return FileNatives.mapFile(file, mode, position, length);
    }

    @Replace
    static int unmap0(long address, long length) {
        return FileNatives.unmapFile(address, length);
    }

    @Replace
    @Since(25)
    static int available0(FileDescriptor file) throws IOException {
        return FileStreams.available(file);
    }

    @Replace
    @Since(25)
    static boolean isOther0(FileDescriptor file) throws IOException {
        FileStatus status = FileStatus.of(IOUtil.fdVal(file));
        Errno.check(status.error);
        return !status.is(FileStatus.REGULAR) && !status.is(FileStatus.DIRECTORY);
    }
}
