package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;

/** Advisory locks on ranges of files. A size of {@code Long.MAX_VALUE} reaches to the end, wherever that will be. */
public final class FileLocks {
    // The forms of fcntl that take 64-bit offsets.
    private static final int F_SETLK = pick(6, 13, 13, 13, 34);
    private static final int F_SETLKW = F_SETLK + 1;

    private static final int L_START = pick(8, 8, 4, 8, 8);
    private static final int F_RDLCK = 0;
    private static final int F_WRLCK = 1;
    private static final int F_UNLCK = 2;

    private FileLocks() {}

    /** A signal may end the wait with EINTR. */
    public static int lock(int descriptor, long position, long size, boolean shared, boolean waits) {
        return set(descriptor, waits ? F_SETLKW : F_SETLK, shared ? F_RDLCK : F_WRLCK, position, size);
    }

    public static int unlock(int descriptor, long position, long size) {
        return set(descriptor, F_SETLK, F_UNLCK, position, size);
    }

    private static int set(int descriptor, int command, int type, long position, long size) {
        Address lock = Address.onStack(32);
        lock.storeChar(0, (char) type);
        lock.storeChar(2, (char) Descriptors.SEEK_SET);
        lock.storeLong(L_START, position);
        lock.storeLong(L_START + 8, size == Long.MAX_VALUE ? 0 : size);
        return Kernel.interruptible(SystemCall.FCNTL, of(descriptor), of(command), lock);
    }
}
