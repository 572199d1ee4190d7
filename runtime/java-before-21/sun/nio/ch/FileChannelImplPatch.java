package sun.nio.ch;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Mappings;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class FileChannelImplPatch {
    @Alias private FileDescriptor fd;

    /** Gives what the offsets of mappings are multiples of. The largest page will do, and is known at build time. */
    @Replace
    private static long initIDs() {
        return Mappings.ALIGNMENT;
    }

    /** The most that Linux transfers in one call. */
    @Replace
    private static int maxDirectTransferSize0() {
        return 0x7ffff000;
    }

    @Replace
    private long map0(int mode, long position, long length, boolean synchronous) throws IOException {
        return FileNatives.mapFile(fd, mode, position, length);
    }

    @Replace
    private static int unmap0(long address, long length) {
        return FileNatives.unmapFile(address, length);
    }

    @Replace
    private long transferTo0(FileDescriptor source, long position, long count, FileDescriptor target)
            throws IOException {
        return FileNatives.sendFile(source, position, count, target);
    }
}
