package sun.nio.ch;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Errno;
import cortado.system.FileStatus;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch(replacesInitializer = true)
final class FileKeyPatch {
    @Alias private long st_dev;
    @Alias private long st_ino;

    @Replace
    @Before(25)
    private void init(FileDescriptor file) throws IOException {
        FileStatus status = FileStatus.of(IOUtil.fdVal(file));
        Errno.check(status.error);
        st_dev = status.device;
        st_ino = status.inode;
    }

    @Replace
    @Since(25)
    private static void init(FileDescriptor file, long[] deviceAndInode) throws IOException {
        FileStatus status = FileStatus.of(IOUtil.fdVal(file));
        Errno.check(status.error);
        deviceAndInode[0] = status.device;
        deviceAndInode[1] = status.inode;
    }
}
