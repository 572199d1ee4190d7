package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;

import cortado.runtime.Address;

/** System calls that give a file another name. */
public final class Links {
    /** Makes {@code unlinkat} remove a directory. */
    public static final int AT_REMOVEDIR = 0x200;

    private Links() {}

    public static int rename(int fromDirectory, byte[] from, int toDirectory, byte[] to) {
        return betweenPaths(SystemCall.RENAMEAT, fromDirectory, from, toDirectory, to);
    }

    public static int link(byte[] existing, byte[] created) {
        return betweenPaths(SystemCall.LINKAT, Kernel.AT_FDCWD, existing, Kernel.AT_FDCWD, created);
    }

    public static int symbolicLink(byte[] target, byte[] created) {
        return Kernel.call(SystemCall.SYMLINKAT, CStrings.path(target, Address.onStack(CStrings.PATH_BYTES)),
                of(Kernel.AT_FDCWD), CStrings.path(created, Address.onStack(CStrings.PATH_BYTES)));
    }

    private static int betweenPaths(int call, int fromDirectory, byte[] from, int toDirectory, byte[] to) {
        Address name = CStrings.path(to, Address.onStack(CStrings.PATH_BYTES));
        return Kernel.callAt(call, fromDirectory, from, of(toDirectory), name, zero());
    }
}
