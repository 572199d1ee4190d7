package sun.nio.fs;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch(with = FileCopying.class)
final class UnixFileSystemSince21Patch {
    @Replace
    private static void bufferedCopy0(int target, int source, long buffer, int size, long zeroUnlessInterruptible)
            throws UnixException {
        FileCopying.copyContents(target, source, zeroUnlessInterruptible);
    }
}
