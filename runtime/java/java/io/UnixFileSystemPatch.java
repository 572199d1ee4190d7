package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Build;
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
import java.util.Properties;
import jdk.internal.util.StaticProperty;

@Patch(replacesInitializer = true)
final class UnixFileSystemPatch {
    private static final int EVERY_PERMISSION = 0777;
    private static final int USUAL_NAME_MAX = 255;

    /** The JDK would keep the working directory in a field, and so could not make this object at build time. */
    @Redirect("jdk.internal.util.StaticProperty.userDir")
    private static String noDirectory() {
        return null;
    }

    @Redirect("java.lang.System.getProperties")
    @Since(25)
    private static Properties properties() {
        return SystemProperties.view();
    }

    @Alias
    public native String resolve(String parent, String child);

    @Replace
    public String resolve(File file) {
        return file.getPrefixLength() != 0 ? file.getPath() : resolve(StaticProperty.userDir(), file.getPath());
    }

    /** Resolves as much of the path as exists. */
    @Replace
    public String canonicalize(String path) throws IOException {
        byte[] bytes = CStrings.encode(path);
        RealPath real = new RealPath();
        int end = bytes.length;
        for (int result; (result = real.resolve(bytes, end)) < 0; ) {
            if (end < bytes.length && result != -Errno.ENOENT && result != -Errno.ENOTDIR && result != -Errno.EACCES) {
                Errno.check(result);
            }
            do {
                end--;
            } while (end > 0 && bytes[end] != '/');
        }
        Errno.check(real.appendUnresolved(bytes, end));
        return CStrings.decode(real.toBytes());
    }

    @Replace
    public int getBooleanAttributes0(File file) {
        FileStatus status = FileStatus.of(pathOf(file));
        return (status.error == 0 ? FileSystem.BA_EXISTS : 0)
                | (status.is(FileStatus.REGULAR) ? FileSystem.BA_REGULAR : 0)
                | (status.is(FileStatus.DIRECTORY) ? FileSystem.BA_DIRECTORY : 0);
    }

    /** The JDK's bits for reading, writing and executing are the kernel's. */
    @Replace
    public boolean checkAccess(File file, int access) {
        return call(SystemCall.FACCESSAT, file, access);
    }

    @Replace
    public long getLastModifiedTime(File file) {
        FileStatus status = FileStatus.of(pathOf(file));
        return status.modifiedSeconds * 1000 + status.modifiedNanos / 1_000_000;
    }

    @Replace
    public long getLength(File file) {
        return FileStatus.of(pathOf(file)).size;
    }

    @Replace
    public boolean setPermission(File file, int access, boolean enable, boolean ownerOnly) {
        int bits = access * (ownerOnly ? 0100 : 0111);
        FileStatus status = FileStatus.of(pathOf(file));
        return status.error == 0 && call(SystemCall.FCHMODAT, file, enable ? status.mode | bits : status.mode & ~bits);
    }

    @Replace
    public boolean setReadOnly(File file) {
        return setPermission(file, FileSystem.ACCESS_WRITE, false, false);
    }

    @Replace
    public boolean createFileExclusively(String path) throws IOException {
        int descriptor = Descriptors.open(path, Descriptors.O_RDWR | Descriptors.O_CREAT | Descriptors.O_EXCL);
        if (descriptor == -Errno.EEXIST || path.equals("/")) {
            return false;
        }
        Errno.check(Descriptors.close(Errno.check(descriptor)));
        return true;
    }

    @Replace
    private boolean delete0(File file) {
        return call(SystemCall.UNLINKAT, file, 0) || call(SystemCall.UNLINKAT, file, Links.AT_REMOVEDIR);
    }

    @Replace
    public String[] list(File file) {
        return Directory.list(pathOf(file));
    }

    @Replace
    public boolean createDirectory(File file) {
        return call(SystemCall.MKDIRAT, file, EVERY_PERMISSION);
    }

    @Replace
    private boolean rename0(File from, File to) {
        return Links.rename(Kernel.AT_FDCWD, nameOf(from), Kernel.AT_FDCWD, nameOf(to)) == 0;
    }

    @Replace
    public boolean setLastModifiedTime(File file, long millis) {
        return FileTimes.modifiedAt(millis).applyTo(nameOf(file), 0) == 0;
    }

    @Replace
    public long getSpace(File file, int kind) {
        Volume volume = Volume.holding(nameOf(file));
        return volume.blockSize * switch (kind) {
            case FileSystem.SPACE_TOTAL -> volume.blocks;
            case FileSystem.SPACE_FREE -> volume.freeBlocks;
            default -> volume.usableBlocks;
        };
    }

    @Replace
    private long getNameMax0(String path) {
        int longest = Volume.holding(CStrings.encode(path)).longestName;
        return longest > 0 ? longest : USUAL_NAME_MAX;
    }

    private static boolean call(int number, File file, int argument) {
        return Kernel.callAt(number, Kernel.AT_FDCWD, nameOf(file), argument) == 0;
    }

    private static byte[] nameOf(File file) {
        return CStrings.encode(pathOf(file));
    }

    /** From Java 25 on, the empty path is the working directory. */
    private static String pathOf(File file) {
        return Build.JAVA_RELEASE >= 25 && file.getPath().isEmpty() ? "." : file.getPath();
    }
}
