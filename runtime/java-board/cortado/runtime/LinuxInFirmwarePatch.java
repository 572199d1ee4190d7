package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** Library code that asks for a file, a socket or a process gets the error for a call that does not exist. */
@Patch
@Uninterruptible
final class LinuxInFirmwarePatch {
    private LinuxInFirmwarePatch() {}

    @Replace
    public static Address call(Address number, Address a, Address b, Address c, Address d, Address e, Address f) {
        return Address.of(-Linux.ENOSYS);
    }

    @Replace
    public static Address block(int number, Address a, Address b, Address c, Address d, Address e, Address f) {
        return Address.of(-Linux.ENOSYS);
    }

    @Replace
    public static Address clone(Address flags, Address stackTop, Address tid, Address function, Address argument) {
        return Address.of(-Linux.ENOSYS);
    }
}
