package sun.nio.fs;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;

import cortado.annotation.Before;
import cortado.annotation.Since;
import cortado.runtime.Address;
import cortado.system.Accounts;
import cortado.system.CStrings;
import cortado.system.Descriptors;
import cortado.system.Directory;
import cortado.system.Errno;
import cortado.system.FileStatus;
import cortado.system.FileTimes;
import cortado.system.Kernel;
import cortado.system.Links;
import cortado.system.RealPath;
import cortado.system.SystemCall;
import cortado.system.Volume;
import java.util.function.Function;

/**
 * The system calls under the JDK's default file system.
 *
 * <p>Callers pass {@link UnixConstants}, whose values are those of the machine that the JDK was built for.
 */
class UnixNativeDispatcher {
    private static final int CWD = Kernel.AT_FDCWD;
    private static final int NOFOLLOW = FileStatus.AT_SYMLINK_NOFOLLOW;
    private static final int MICROS = 1_000_000;
    private static final int NANOS = 1_000_000_000;

    /** Each of the JDK's flags for opening, followed by the target's. */
    private static final int[] OPEN_FLAGS = {
        UnixConstants.O_WRONLY, Descriptors.O_WRONLY,
        UnixConstants.O_RDWR, Descriptors.O_RDWR,
        UnixConstants.O_APPEND, Descriptors.O_APPEND,
        UnixConstants.O_CREAT, Descriptors.O_CREAT,
        UnixConstants.O_EXCL, Descriptors.O_EXCL,
        UnixConstants.O_TRUNC, Descriptors.O_TRUNC,
        UnixConstants.O_SYNC, Descriptors.O_SYNC,
        UnixConstants.O_DSYNC, Descriptors.O_DSYNC,
        UnixConstants.O_NOFOLLOW, Descriptors.O_NOFOLLOW,
        UnixConstants.O_DIRECT, Descriptors.O_DIRECT,
    };

    private UnixNativeDispatcher() {}

    static int check(int result) throws UnixException {
        if (result < 0) {
            throw new UnixException(-result);
        }
        return result;
    }

    static byte[] strerror(int number) {
        return CStrings.encode(Errno.message(-number));
    }

    static int open(UnixPath path, int flags, int mode) throws UnixException {
        return openat(CWD, nameOf(path), flags, mode);
    }

    static int openat(int directory, byte[] path, int flags, int mode) throws UnixException {
        int translated = 0;
        for (int i = 0; i < OPEN_FLAGS.length; i += 2) {
            translated |= (flags & OPEN_FLAGS[i]) == OPEN_FLAGS[i] ? OPEN_FLAGS[i + 1] : 0;
        }
        return check(Descriptors.open(directory, path, translated, mode));
    }

    static int dup(int descriptor) throws UnixException {
        return check(Descriptors.duplicate(descriptor));
    }

    static void close(int descriptor) {
        if (descriptor != -1) {
            Descriptors.close(descriptor);
        }
    }

    /** The JDK's way to say what a failure means. Closing never fails here. */
    @Since(21)
    static <X extends Throwable> void close(int descriptor, Function<UnixException, X> failure) {
        close(descriptor);
    }

    static int read(int descriptor, long address, int count) throws UnixException {
        return check(Kernel.call(SystemCall.READ, of(descriptor), of(address), of(count)));
    }

    static int write(int descriptor, long address, int count) throws UnixException {
        return check(Kernel.call(SystemCall.WRITE, of(descriptor), of(address), of(count)));
    }

    static void link(UnixPath existing, UnixPath created) throws UnixException {
        check(Links.link(nameOf(existing), nameOf(created)));
    }

    static void symlink(byte[] target, UnixPath created) throws UnixException {
        check(Links.symbolicLink(target, nameOf(created)));
    }

    static void unlink(UnixPath path) throws UnixException {
        unlinkat(CWD, nameOf(path), 0);
    }

    static void rmdir(UnixPath path) throws UnixException {
        unlinkat(CWD, nameOf(path), Links.AT_REMOVEDIR);
    }

    static void unlinkat(int directory, byte[] path, int flags) throws UnixException {
        check(Kernel.callAt(SystemCall.UNLINKAT, directory, path, flags));
    }

    static void rename(UnixPath from, UnixPath to) throws UnixException {
        renameat(CWD, nameOf(from), CWD, nameOf(to));
    }

    static void renameat(int fromDirectory, byte[] from, int toDirectory, byte[] to) throws UnixException {
        check(Links.rename(fromDirectory, from, toDirectory, to));
    }

    static void mkdir(UnixPath path, int mode) throws UnixException {
        check(Kernel.callAt(SystemCall.MKDIRAT, CWD, nameOf(path), mode));
    }

    static void mknod(UnixPath path, int mode, long device) throws UnixException {
        check(Kernel.callAt(SystemCall.MKNODAT, CWD, nameOf(path), of(mode), of(device), zero()));
    }

    static byte[] readlink(UnixPath path) throws UnixException {
        Address target = Address.onStack(CStrings.PATH_MAX);
        return CStrings.read(target, check(RealPath.readLink(nameOf(path), target)));
    }

    static byte[] realpath(UnixPath path) throws UnixException {
        byte[] absolute = path.toAbsolutePath().asByteArray();
        RealPath real = new RealPath();
        check(real.resolve(absolute, absolute.length));
        return real.toBytes();
    }

    @Before(21)
    static void access(UnixPath path, int mode) throws UnixException {
        check(Kernel.callAt(SystemCall.FACCESSAT, CWD, nameOf(path), mode));
    }

    /** The number of the error, or 0. */
    @Since(21)
    static int access$(UnixPath path, int mode) {
        return -Kernel.callAt(SystemCall.FACCESSAT, CWD, nameOf(path), mode);
    }

    static boolean exists(UnixPath path) {
        return Kernel.callAt(SystemCall.FACCESSAT, CWD, nameOf(path), UnixConstants.F_OK) == 0;
    }

    /** The file's mode, or 0. */
    static int stat(UnixPath path) {
        return FileStatus.of(CWD, nameOf(path), 0).mode;
    }

    static void stat(UnixPath path, UnixFileAttributes attributes) throws UnixException {
        fstatat(CWD, nameOf(path), 0, attributes);
    }

    /** The number of the error, or 0. */
    @Since(21)
    static int stat2(UnixPath path, UnixFileAttributes attributes) throws UnixException {
        FileStatus status = FileStatus.of(CWD, nameOf(path), 0);
        if (status.error == 0) {
            ((UnixFileAttributesPatch) (Object) attributes).take(status);
        }
        return -status.error;
    }

    static void lstat(UnixPath path, UnixFileAttributes attributes) throws UnixException {
        fstatat(CWD, nameOf(path), NOFOLLOW, attributes);
    }

    static void fstat(int descriptor, UnixFileAttributes attributes) throws UnixException {
        ((UnixFileAttributesPatch) (Object) attributes).take(FileStatus.of(descriptor));
    }

    static void fstatat(int directory, byte[] path, int flags, UnixFileAttributes attributes) throws UnixException {
        ((UnixFileAttributesPatch) (Object) attributes).take(FileStatus.of(directory, path, flags));
    }

    static void statvfs(UnixPath path, UnixFileStoreAttributes attributes) throws UnixException {
        ((UnixFileStoreAttributesPatch) (Object) attributes).take(Volume.holding(nameOf(path)));
    }

    static void chown(UnixPath path, int user, int group) throws UnixException {
        check(Kernel.callAt(SystemCall.FCHOWNAT, CWD, nameOf(path), of(user), of(group), zero()));
    }

    static void lchown(UnixPath path, int user, int group) throws UnixException {
        check(Kernel.callAt(SystemCall.FCHOWNAT, CWD, nameOf(path), of(user), of(group), of(NOFOLLOW)));
    }

    static void fchown(int descriptor, int user, int group) throws UnixException {
        check(Kernel.call(SystemCall.FCHOWN, descriptor, user, group));
    }

    static void chmod(UnixPath path, int mode) throws UnixException {
        check(Kernel.callAt(SystemCall.FCHMODAT, CWD, nameOf(path), mode));
    }

    static void fchmod(int descriptor, int mode) throws UnixException {
        check(Kernel.call(SystemCall.FCHMOD, descriptor, mode, 0));
    }

    static void utimes(UnixPath path, long accessed, long modified) throws UnixException {
        check(new FileTimes(accessed, modified, MICROS).applyTo(nameOf(path), 0));
    }

    static void lutimes(UnixPath path, long accessed, long modified) throws UnixException {
        check(new FileTimes(accessed, modified, MICROS).applyTo(nameOf(path), NOFOLLOW));
    }

    static void futimes(int descriptor, long accessed, long modified) throws UnixException {
        check(new FileTimes(accessed, modified, MICROS).applyTo(descriptor));
    }

    static void futimens(int descriptor, long accessed, long modified) throws UnixException {
        check(new FileTimes(accessed, modified, NANOS).applyTo(descriptor));
    }

    /** The JDK passes only the working directory. */
    @Since(25)
    static void utimensat(int directory, UnixPath path, long accessed, long modified, int flags) throws UnixException {
        check(new FileTimes(accessed, modified, NANOS).applyTo(nameOf(path), flags));
    }

    static long opendir(UnixPath path) throws UnixException {
        return Directory.startReading(check(Directory.open(nameOf(path)))).toLong();
    }

    static long fdopendir(int descriptor) throws UnixException {
        if (!FileStatus.of(descriptor).is(FileStatus.DIRECTORY)) {
            throw new UnixException(Errno.ENOTDIR);
        }
        return Directory.startReading(descriptor).toLong();
    }

    static byte[] readdir(long reader) throws UnixException {
        byte[] name = Directory.next(of(reader));
        check(Directory.error(of(reader)));
        return name;
    }

    static void closedir(long reader) throws UnixException {
        check(Directory.close(of(reader)));
    }

    static byte[] getpwuid(int user) throws UnixException {
        return found(Accounts.USERS.nameOf(user));
    }

    static byte[] getgrgid(int group) throws UnixException {
        return found(Accounts.GROUPS.nameOf(group));
    }

    static int getpwnam(String name) throws UnixException {
        return Accounts.USERS.numberOf(name);
    }

    static int getgrnam(String name) throws UnixException {
        return Accounts.GROUPS.numberOf(name);
    }

    static int fgetxattr(int descriptor, byte[] name, long value, int size) throws UnixException {
        return check(Kernel.callAt(SystemCall.FGETXATTR, descriptor, name, of(value), of(size), zero()));
    }

    static void fsetxattr(int descriptor, byte[] name, long value, int size) throws UnixException {
        check(Kernel.callAt(SystemCall.FSETXATTR, descriptor, name, of(value), of(size), zero()));
    }

    static void fremovexattr(int descriptor, byte[] name) throws UnixException {
        check(Kernel.callAt(SystemCall.FREMOVEXATTR, descriptor, name, 0));
    }

    static int flistxattr(int descriptor, long list, int size) throws UnixException {
        return check(Kernel.call(SystemCall.FLISTXATTR, of(descriptor), of(list), of(size)));
    }

    static boolean openatSupported() {
        return true;
    }

    static boolean futimesSupported() {
        return true;
    }

    static boolean futimensSupported() {
        return true;
    }

    static boolean lutimesSupported() {
        return true;
    }

    static boolean birthtimeSupported() {
        return true;
    }

    @Since(25)
    static boolean fchmodatNoFollowSupported() {
        return false;
    }

    static boolean xattrSupported() {
        return true;
    }

    private static byte[] nameOf(UnixPath path) {
        return path.getByteArrayForSysCalls();
    }

    private static byte[] found(String name) throws UnixException {
        if (name == null) {
            throw new UnixException(Errno.ENOENT);
        }
        return CStrings.encode(name);
    }
}
