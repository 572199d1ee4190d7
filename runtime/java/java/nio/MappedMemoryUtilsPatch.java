package java.nio;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Errno;
import cortado.system.Mappings;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class MappedMemoryUtilsPatch {
    @Replace
    @Since(25)
    private static void registerNatives() {}

    @Replace
    private static boolean isLoaded0(long address, long length, long pages) {
        return Mappings.isResident(address, pages);
    }

    @Replace
    private static void load0(long address, long length) {
        Mappings.advise(address, length, true);
    }

    @Replace
    private static void unload0(long address, long length) {
        Mappings.advise(address, length, false);
    }

    @Replace
    private static void force0(FileDescriptor file, long address, long length) throws IOException {
        Errno.check(Mappings.flush(address, length));
    }
}
