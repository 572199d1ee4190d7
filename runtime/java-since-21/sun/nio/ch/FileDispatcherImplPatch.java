package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class FileDispatcherImplPatch {
    @Replace
    static void init0() {}

    /** Linux refuses a target that appends, and the JDK then copies through a buffer. */
    @Replace
    static long transferTo0(FileDescriptor source, long position, long count, FileDescriptor target, boolean append)
            throws IOException {
        return FileNatives.sendFile(source, position, count, target);
    }

    /** The JDK then maps the source, as it does on a kernel without {@code copy_file_range}. */
    @Replace
    static long transferFrom0(FileDescriptor source, FileDescriptor target, long position, long count, boolean append) {
        return IOStatus.UNSUPPORTED;
    }
}
