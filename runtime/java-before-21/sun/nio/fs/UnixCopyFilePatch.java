package sun.nio.fs;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch(with = FileCopying.class)
final class UnixCopyFilePatch {
    @Replace
    static void transfer(int target, int source, long zeroUnlessInterruptible) throws UnixException {
        FileCopying.copyContents(target, source, zeroUnlessInterruptible);
    }
}
