package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.Address;

/** Sets the times of files. */
public final class FileTimes {
    private static final int UTIME_OMIT = (1 << 30) - 2;

    private final long accessedSeconds;
    private final int accessedNanos;
    private final long modifiedSeconds;
    private final int modifiedNanos;

    /** Both times count from 1970, in units of which a second has {@code perSecond}. */
    public FileTimes(long accessed, long modified, int perSecond) {
        this(Math.floorDiv(accessed, perSecond), nanos(accessed, perSecond), modified, perSecond);
    }

    private FileTimes(long accessedSeconds, int accessedNanos, long modified, int perSecond) {
        this.accessedSeconds = accessedSeconds;
        this.accessedNanos = accessedNanos;
        modifiedSeconds = Math.floorDiv(modified, perSecond);
        modifiedNanos = nanos(modified, perSecond);
    }

    /** Leaves the time of access as it is. */
    public static FileTimes modifiedAt(long millis) {
        return new FileTimes(0, UTIME_OMIT, millis, 1000);
    }

    public int applyTo(int descriptor) {
        return apply(descriptor, zero(), 0);
    }

    public int applyTo(byte[] path, int flags) {
        return apply(Kernel.AT_FDCWD, CStrings.path(path, Address.onStack(CStrings.PATH_BYTES)), flags);
    }

    private int apply(int descriptor, Address path, int flags) {
        Address times = Address.onStack(32);
        times.storeLong(0, accessedSeconds);
        times.storeLong(8, accessedNanos);
        times.storeLong(16, modifiedSeconds);
        times.storeLong(24, modifiedNanos);
        int result = Kernel.call(SystemCall.UTIMENSAT_TIME64, of(descriptor), path, times, of(flags), zero(), zero());
        if (WORD_BYTES == 8 || result != -Errno.ENOSYS) {
            return result;
        }
        if ((accessedSeconds | modifiedSeconds) >>> 32 != 0) {
            return -Errno.EINVAL;
        }
        times.storeInt(0, (int) accessedSeconds);
        times.storeInt(4, accessedNanos);
        times.storeInt(8, (int) modifiedSeconds);
        times.storeInt(12, modifiedNanos);
        return Kernel.call(SystemCall.UTIMENSAT, of(descriptor), path, times, of(flags), zero(), zero());
    }

    private static int nanos(long time, int perSecond) {
        return Math.floorMod(time, perSecond) * (1_000_000_000 / perSecond);
    }
}
