package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch(with = FileNatives.class)
final class FileDispatcherImplPatch {
    @Replace
    static void init() {}

    @Replace
    static void close0(FileDescriptor file) throws IOException {
        FileNatives.closeIntFD(IOUtil.fdVal(file));
    }

    @Replace
    private static void preClose0(FileDescriptor file) throws IOException {
        FileNatives.abandon(file);
    }

    @Replace
    static void dup0(FileDescriptor source, FileDescriptor target) throws IOException {
        FileNatives.duplicate(source, target);
    }

    @Replace
    static boolean canTransferToFromOverlappedMap0() {
        return true;
    }
}
