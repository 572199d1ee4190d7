package sun.nio.fs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.system.Volume;

@Patch
final class UnixFileStoreAttributesPatch {
    @Alias private long f_frsize;
    @Alias private long f_blocks;
    @Alias private long f_bfree;
    @Alias private long f_bavail;

    void take(Volume volume) throws UnixException {
        UnixNativeDispatcher.check(volume.error);
        f_frsize = volume.blockSize;
        f_blocks = volume.blocks;
        f_bfree = volume.freeBlocks;
        f_bavail = volume.usableBlocks;
    }
}
