package cortado.system;

import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.exceptOnMips;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;

/** What the kernel knows of a file. Times are seconds since 1970, and nanoseconds. */
public final class FileStatus {
    public static final int DIRECTORY = 0040000;
    public static final int BLOCK_DEVICE = 0060000;
    public static final int REGULAR = 0100000;

    /** Asks about a symbolic link itself. */
    public static final int AT_SYMLINK_NOFOLLOW = 0x100;

    private static final int TYPE_MASK = 0170000;
    private static final int AT_EMPTY_PATH = 0x1000;
    private static final int STATX_BASIC_STATS = 0x7ff;
    private static final int STATX_BTIME = 0x800;
    private static final int STATX_BYTES = 256;

    // Offsets in struct stat64, or struct stat on x86-64.
    private static final int ST_INO = pick(8, 8, 88, 96, 16);
    private static final int ST_MODE = pick(24, 16, 16, 16, 24);
    private static final int ST_NLINK = pick(16, 20, 20, 20, 28);
    private static final int ST_UID = pick(28, 24, 24, 24, 32);
    private static final int ST_RDEV = pick(40, 32, 32, 32, 40);
    private static final int ST_SIZE = pick(48, 48, 44, 48, 56);
    private static final int ST_ATIME = pick(72, 72, 64, 72, 64);
    private static final boolean SHORT_DEVICES = exceptOnMips(0, 1) != 0;

    private static boolean lacksStatx;

    /** 0, or the result of the call that failed. */
    public int error;

    public int mode;
    public int links;
    public int user;
    public int group;
    public long inode;
    public long device;

    /** The device that a special file stands for. */
    public long representedDevice;

    public long size;
    public long accessedSeconds;
    public int accessedNanos;
    public long modifiedSeconds;
    public int modifiedNanos;
    public long changedSeconds;
    public int changedNanos;
    public long createdSeconds;
    public int createdNanos;

    private FileStatus(int descriptor, byte[] path, int flags) {
        Address buffer = Address.onStack(STATX_BYTES);
        if (!lacksStatx) {
            Address wanted = Address.of(STATX_BASIC_STATS | STATX_BTIME);
            error = Kernel.callAt(SystemCall.STATX, descriptor, path, Address.of(flags), wanted, buffer);
            if (error == 0) {
                readStatx(buffer);
            }
            // Old container runtimes refuse the calls that they do not know with EPERM.
            if (error != -Errno.ENOSYS && error != -Errno.EPERM) {
                return;
            }
            lacksStatx = error == -Errno.ENOSYS;
        }
        error = flags == AT_EMPTY_PATH
                ? Kernel.call(SystemCall.FSTAT, Address.of(descriptor), buffer, zero())
                : Kernel.callAt(SystemCall.FSTATAT, descriptor, path, buffer, Address.of(flags), zero());
        if (error == 0) {
            readStat(buffer);
        }
    }

    public static FileStatus of(int descriptor) {
        return new FileStatus(descriptor, new byte[0], AT_EMPTY_PATH);
    }

    public static FileStatus of(int directory, byte[] path, int flags) {
        return new FileStatus(directory, path, flags);
    }

    public static FileStatus of(String path) {
        return new FileStatus(Kernel.AT_FDCWD, CStrings.encode(path), 0);
    }

    public boolean is(int type) {
        return (mode & TYPE_MASK) == type;
    }

    private void readStatx(Address status) {
        links = status.loadInt(16);
        user = status.loadInt(20);
        group = status.loadInt(24);
        mode = status.loadChar(28);
        inode = status.loadLong(32);
        size = status.loadLong(40);
        accessedSeconds = status.loadLong(64);
        accessedNanos = status.loadInt(72);
        changedSeconds = status.loadLong(96);
        changedNanos = status.loadInt(104);
        modifiedSeconds = status.loadLong(112);
        modifiedNanos = status.loadInt(120);
        int created = (status.loadInt(0) & STATX_BTIME) != 0 ? 80 : 112;
        createdSeconds = status.loadLong(created);
        createdNanos = status.loadInt(created + 8);
        representedDevice = deviceNumber(status.loadInt(128), status.loadInt(132));
        device = deviceNumber(status.loadInt(136), status.loadInt(140));
    }

    /** As for the clock, 32 bits of seconds are taken as unsigned, and so last until 2106. */
    private void readStat(Address status) {
        links = status.loadWord(ST_NLINK).toInt();
        user = status.loadInt(ST_UID);
        group = status.loadInt(ST_UID + 4);
        mode = status.loadInt(ST_MODE);
        inode = status.loadLong(ST_INO);
        size = status.loadLong(ST_SIZE);
        Address times = status.plus(ST_ATIME);
        accessedSeconds = times.loadWord(0).toLong();
        accessedNanos = times.loadWord(WORD_BYTES).toInt();
        createdSeconds = modifiedSeconds = times.loadWord(2 * WORD_BYTES).toLong();
        createdNanos = modifiedNanos = times.loadWord(3 * WORD_BYTES).toInt();
        changedSeconds = times.loadWord(4 * WORD_BYTES).toLong();
        changedNanos = times.loadWord(5 * WORD_BYTES).toInt();
        representedDevice = SHORT_DEVICES ? status.loadWord(ST_RDEV).toLong() : status.loadLong(ST_RDEV);
        device = SHORT_DEVICES ? status.loadWord(0).toLong() : status.loadLong(0);
    }

    /** Packs the 12 bits of a major number and the 20 of a minor one as {@code stat} does. */
    private static long deviceNumber(int major, int minor) {
        return (minor & 0xff | major << 8 | (minor & ~0xff) << 12) & 0xffffffffL;
    }
}
