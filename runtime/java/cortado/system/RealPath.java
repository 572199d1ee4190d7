package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;

import cortado.runtime.Address;
import java.util.Arrays;

/** Builds an absolute path that has no symbolic links, no "." and no "..". */
public final class RealPath {
    /** As many as the kernel follows. */
    private static final int MOST_LINKS = 40;

    /** Each name has a slash before it, so the root is empty. */
    private final byte[] resolved = new byte[CStrings.PATH_MAX];

    private int length;

    /** Starts again with the first {@code end} bytes of an absolute path, which must exist. */
    public int resolve(byte[] path, int end) {
        length = 0;
        return append(path, 0, end, true);
    }

    /** Adds the names from {@code start} on without looking at the file system. */
    public int appendUnresolved(byte[] path, int start) {
        return append(path, start, path.length, false);
    }

    public byte[] toBytes() {
        return length == 0 ? new byte[] {'/'} : Arrays.copyOf(resolved, length);
    }

    /** Gives the length of a link's target, which is stored in {@link CStrings#PATH_MAX} bytes at {@code target}. */
    public static int readLink(byte[] path, Address target) {
        return Kernel.callAt(SystemCall.READLINKAT, Kernel.AT_FDCWD, path, target, of(CStrings.PATH_MAX), zero());
    }

    /** 1 for the name ".", 2 for "..", and 0 for any other. */
    static int dots(byte[] path, int start, int end) {
        return end - start <= 2 && path[start] == '.' && path[end - 1] == '.' ? end - start : 0;
    }

    private int append(byte[] path, int start, int end, boolean resolving) {
        Address target = Address.onStack(CStrings.PATH_MAX);
        for (int slash, links = 0; start < end; start = slash + 1) {
            for (slash = start; slash < end && path[slash] != '/'; ) {
                slash++;
            }
            if (slash == start) {
                continue;
            }
            int parent = length;
            if (length + 1 + slash - start >= resolved.length) {
                return -Errno.ENAMETOOLONG;
            }
            resolved[length++] = '/';
            System.arraycopy(path, start, resolved, length, slash - start);
            length += slash - start;
            int result = resolving ? readLink(toBytes(), target) : -Errno.EINVAL;
            if (result == -Errno.EINVAL) {
                dropNames(dots(path, start, slash));
            } else if (result < 0 || ++links > MOST_LINKS) {
                return result < 0 ? result : -Errno.ELOOP;
            } else {
                // Go on with the link's target, and then with what followed the link.
                length = target.loadByte(0) == '/' ? 0 : parent;
                byte[] rest = Arrays.copyOf(CStrings.read(target, result), result + end - slash);
                System.arraycopy(path, slash, rest, result, end - slash);
                path = rest;
                end = rest.length;
                slash = -1;
            }
        }
        return 0;
    }

    private void dropNames(int count) {
        while (count > 0 && length > 0) {
            count -= resolved[--length] == '/' ? 1 : 0;
        }
    }
}
