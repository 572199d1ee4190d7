package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.exceptOnMips;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;
import cortado.runtime.Linux;
import cortado.runtime.Platform;

/** System calls on file descriptors. Every descriptor is closed when the process runs another program. */
public final class Descriptors {
    public static final int O_RDONLY = 0;
    public static final int O_WRONLY = 1;
    public static final int O_RDWR = 2;
    public static final int O_CREAT = exceptOnMips(0x40, 0x100);
    public static final int O_EXCL = exceptOnMips(0x80, 0x400);
    public static final int O_TRUNC = 0x200;
    public static final int O_APPEND = exceptOnMips(0x400, 0x8);
    public static final int O_NONBLOCK = exceptOnMips(0x800, 0x80);
    public static final int O_DSYNC = exceptOnMips(0x1000, 0x10);
    public static final int O_SYNC = exceptOnMips(0x101000, 0x4010);
    public static final int O_DIRECT = pick(0x4000, 0x20000, 0x4000, 0x10000, 0x8000);
    public static final int O_DIRECTORY = pick(0x10000, 0x4000, 0x10000, 0x4000, 0x10000);
    public static final int O_NOFOLLOW = pick(0x20000, 0x8000, 0x20000, 0x8000, 0x20000);
    public static final int O_CLOEXEC = 0x80000;

    public static final int SEEK_SET = 0;
    public static final int SEEK_CUR = 1;
    public static final int SEEK_END = 2;

    public static final int POLLIN = 0x1;
    public static final int POLLOUT = 0x4;
    public static final int POLLERR = 0x8;
    public static final int POLLHUP = 0x10;
    public static final int POLLNVAL = 0x20;

    /** The permissions of a new file, less the process's mask. */
    public static final int READ_AND_WRITE = 0666;

    /** Standard input, output and error come before this. */
    public static final int FIRST_OWN = 3;

    static final int F_SETFD = 2;
    static final int FD_CLOEXEC = 1;

    private static final int O_LARGEFILE = pick(0, 0x10000, 0x8000, 0x20000, 0x2000);
    private static final int F_GETFL = 3;
    private static final int F_SETFL = 4;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int FIONREAD = pick(0x541b, 0x4004667f, 0x541b, 0x541b, 0x467f);

    private Descriptors() {}

    public static int open(int directory, byte[] path, int flags, int mode) {
        return Kernel.callAt(SystemCall.OPENAT, directory, path, of(flags | O_LARGEFILE | O_CLOEXEC), of(mode), zero());
    }

    public static int open(String path, int flags) {
        return open(Kernel.AT_FDCWD, CStrings.encode(path), flags, READ_AND_WRITE);
    }

    /** Linux frees the number even if the call is interrupted, so it must not be made again. */
    public static int close(int descriptor) {
        int result = Kernel.interruptible(SystemCall.CLOSE, of(descriptor), zero(), zero());
        return result == -Errno.EINTR ? 0 : result;
    }

    /** Closes the file of a standard stream but keeps its number, which the next file would otherwise get. */
    public static int release(int descriptor) {
        if (descriptor >= FIRST_OWN) {
            return close(descriptor);
        }
        int nothing = open("/dev/null", O_RDWR);
        if (nothing < 0 || nothing == descriptor) {
            return nothing;
        }
        int result = Kernel.call(SystemCall.DUP3, nothing, descriptor, 0);
        close(nothing);
        return result;
    }

    /** The copy is never a standard stream. */
    public static int duplicate(int descriptor) {
        return Kernel.call(SystemCall.FCNTL, descriptor, F_DUPFD_CLOEXEC, FIRST_OWN);
    }

    /** Makes {@code target} a copy of {@code source}. */
    public static int replace(int target, int source) {
        return Kernel.call(SystemCall.DUP3, source, target, O_CLOEXEC);
    }

    public static int closeOnExec(int descriptor) {
        return Kernel.call(SystemCall.FCNTL, descriptor, F_SETFD, FD_CLOEXEC);
    }

    /** Stores the end for reading and then the end for writing. */
    public static int pipe(int[] ends, int flags) {
        Address pair = Address.onStack(8);
        int result = Kernel.call(SystemCall.PIPE2, pair, of(flags | O_CLOEXEC), zero());
        if (result == 0) {
            ends[0] = pair.loadInt(0);
            ends[1] = pair.loadInt(4);
        }
        return result;
    }

    public static int setBlocking(int descriptor, boolean blocking) {
        int flags = Kernel.call(SystemCall.FCNTL, descriptor, F_GETFL, 0);
        int wanted = blocking ? flags & ~O_NONBLOCK : flags | O_NONBLOCK;
        return flags < 0 || flags == wanted ? flags : Kernel.call(SystemCall.FCNTL, descriptor, F_SETFL, wanted);
    }

    /** Reads once. The range is not checked. */
    public static int read(int descriptor, byte[] bytes, int offset, int count) {
        return Errno.translate(Platform.read(descriptor, bytes, offset, count));
    }

    /** Writes all of a range, which is not checked. */
    public static int writeFully(int descriptor, byte[] bytes, int offset, int count) {
        for (int done = 0; done < count; ) {
            int written = Platform.write(descriptor, bytes, offset + done, count - done);
            if (written < 0) {
                return Errno.translate(written);
            }
            done += written;
        }
        return count;
    }

    /** Gives the new position. */
    public static long seek(int descriptor, long offset, int whence) {
        if (WORD_BYTES == 8) {
            return Linux.block(SystemCall.LSEEK, of(descriptor), of(offset), of(whence), zero(), zero(), zero())
                    .toLong();
        }
        Address position = Address.onStack(8);
        int result = Kernel.call(
                SystemCall.LSEEK, of(descriptor), of(offset >>> 32), of(offset), position, of(whence), zero());
        return result < 0 ? result : position.loadLong(0);
    }

    public static long position(int descriptor) {
        return seek(descriptor, 0, SEEK_CUR);
    }

    public static long size(int descriptor) {
        FileStatus status = FileStatus.of(descriptor);
        if (status.error != 0 || !status.is(FileStatus.BLOCK_DEVICE)) {
            return status.error != 0 ? status.error : status.size;
        }
        long position = position(descriptor);
        long end = seek(descriptor, 0, SEEK_END);
        seek(descriptor, position, SEEK_SET);
        return end;
    }

    /** How many bytes can be read without waiting. */
    public static int available(int descriptor) {
        long position = position(descriptor);
        long size = position < 0 ? 0 : size(descriptor);
        if (size > 0) {
            return (int) Math.min(Math.max(size - position, 0), Integer.MAX_VALUE);
        }
        int queued = queued(descriptor);
        return queued == -Errno.EBADF ? queued : Math.max(queued, 0);
    }

    /** How many bytes wait in a pipe, socket or terminal. */
    public static int queued(int descriptor) {
        Address count = Address.onStack(8);
        int result = Kernel.call(SystemCall.IOCTL, of(descriptor), of(FIONREAD), count);
        return result < 0 ? result : Math.max(count.loadInt(0), 0);
    }

    public static int truncate(int descriptor, long length) {
        return Kernel.callWithLength(SystemCall.FTRUNCATE, descriptor, length);
    }

    /**
     * Waits for events, and gives those that there are: none if the time ran out or a signal came.
     *
     * @param millis negative for no limit
     */
    public static int poll(int descriptor, int events, long millis) {
        Address entry = pollEntry(Address.onStack(8), descriptor, events);
        int result = Kernel.interruptible(
                SystemCall.POLL, entry, of(1), of(Math.min(Math.max(millis, -1), Integer.MAX_VALUE)));
        return result > 0 ? entry.loadChar(6) : result == -Errno.EINTR ? 0 : result;
    }

    /** Fills in the 8 bytes of a {@code struct pollfd}. */
    public static Address pollEntry(Address entry, int descriptor, int events) {
        entry.storeInt(0, descriptor);
        entry.storeChar(4, (char) events);
        return entry;
    }
}
