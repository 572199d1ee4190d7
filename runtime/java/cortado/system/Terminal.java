package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;
import java.io.IOException;

/** Asks and sets what {@code Console} needs of a terminal. */
public final class Terminal {
    private static final int TCGETS = pick(0x5401, 0x402c7413, 0x5401, 0x5401, 0x540d);
    private static final int TCSETS = pick(0x5402, 0x802c7414, 0x5402, 0x5402, 0x540e);
    private static final int TERMIOS_BYTES = 48;
    private static final int C_LFLAG = 12;
    private static final int ECHO = 8;

    private Terminal() {}

    public static boolean isTerminal(int descriptor) {
        return Kernel.call(SystemCall.IOCTL, of(descriptor), of(TCGETS), Address.onStack(TERMIOS_BYTES)) == 0;
    }

    /** Tells whether the terminal did echo before. */
    public static boolean setEcho(int descriptor, boolean on) throws IOException {
        Address settings = Address.onStack(TERMIOS_BYTES);
        Errno.check(Kernel.call(SystemCall.IOCTL, of(descriptor), of(TCGETS), settings));
        int flags = settings.loadInt(C_LFLAG);
        settings.storeInt(C_LFLAG, on ? flags | ECHO : flags & ~ECHO);
        Errno.check(Kernel.call(SystemCall.IOCTL, of(descriptor), of(TCSETS), settings));
        return (flags & ECHO) != 0;
    }
}
