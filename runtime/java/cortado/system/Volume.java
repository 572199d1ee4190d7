package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;

/** What the kernel knows of a mounted file system. */
public final class Volume {
    // The size of struct statfs64, or struct statfs on x86-64, and offsets in it.
    private static final int BYTES = pick(120, 88, 84, 84, 96);
    private static final int F_BSIZE = WORD_BYTES;
    private static final int F_FRSIZE = pick(72, 60, 60, 60, 8);
    private static final int F_BLOCKS = pick(16, 8, 8, 8, 16);
    private static final int F_BFREE = F_BLOCKS + 8;
    private static final int F_BAVAIL = pick(32, 24, 24, 24, 48);
    private static final int F_NAMELEN = pick(64, 56, 56, 56, 64);

    /** 0, or the result of the call that failed. */
    public int error;

    public long blockSize;
    public long blocks;
    public long freeBlocks;

    /** The free blocks that are not reserved for root. */
    public long usableBlocks;

    public int longestName;

    private Volume(int call, Address file) {
        Address status = Address.onStack(120);
        error = WORD_BYTES == 8 ? Kernel.call(call, file, status, zero()) : Kernel.call(call, file, of(BYTES), status);
        if (error == 0) {
            blockSize = status.loadWord(status.loadWord(F_FRSIZE).isZero() ? F_BSIZE : F_FRSIZE).toLong();
            blocks = status.loadLong(F_BLOCKS);
            freeBlocks = status.loadLong(F_BFREE);
            usableBlocks = status.loadLong(F_BAVAIL);
            longestName = status.loadWord(F_NAMELEN).toInt();
        }
    }

    public static Volume holding(byte[] path) {
        return new Volume(SystemCall.STATFS, CStrings.path(path, Address.onStack(CStrings.PATH_BYTES)));
    }

    public static Volume holding(int descriptor) {
        return new Volume(SystemCall.FSTATFS, of(descriptor));
    }
}
