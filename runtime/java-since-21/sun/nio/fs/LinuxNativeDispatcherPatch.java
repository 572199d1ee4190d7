package sun.nio.fs;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch(replacesInitializer = true)
final class LinuxNativeDispatcherPatch {
    /** It is only advice. */
    @Replace
    static int posix_fadvise(int descriptor, long offset, long length, int advice) {
        return 0;
    }

    @Replace
    static int directCopy0(int target, int source, long zeroUnlessInterruptible) throws UnixException {
        FileCopying.copyContents(target, source, zeroUnlessInterruptible);
        return 0;
    }
}
