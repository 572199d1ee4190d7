package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class UnixDispatcherPatch {
    @Replace
    static void init() {}

    @Replace
    static void close0(FileDescriptor file) throws IOException {
        FileNatives.closeIntFD(IOUtil.fdVal(file));
    }

    @Replace
    static void preClose0(FileDescriptor file) throws IOException {
        FileNatives.abandon(file);
    }
}
