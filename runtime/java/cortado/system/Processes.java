package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.exceptOnMips;

import cortado.runtime.Address;

/** Waits for processes and signals them. */
public final class Processes {
    private static final int P_PID = 1;
    private static final int WEXITED = 4;
    private static final int WNOWAIT = 0x1000000;
    private static final int CLD_EXITED = 1;
    private static final int SIGNAL_STATUS = 128;

    // The size of siginfo_t, and offsets in it.
    private static final int INFO_BYTES = 128;
    private static final int SI_CODE = exceptOnMips(8, 4);
    private static final int SI_STATUS = 16 + WORD_BYTES;

    private Processes() {}

    public static int current() {
        return Kernel.call(SystemCall.GETPID, 0, 0, 0);
    }

    /** Gives a child's status as a shell would. Unless it is reaped, the child can be waited for again. */
    public static int awaitExit(int child, boolean reaps) {
        Address info = Address.onStack(INFO_BYTES);
        int options = reaps ? WEXITED : WEXITED | WNOWAIT;
        int result = Kernel.call(SystemCall.WAITID, of(P_PID), of(child), info, of(options), zero(), zero());
        boolean exited = info.loadInt(SI_CODE) == CLD_EXITED;
        return result < 0 ? result : info.loadInt(SI_STATUS) + (exited ? 0 : SIGNAL_STATUS);
    }

    public static int signal(int process, int signal) {
        return Kernel.call(SystemCall.KILL, process, signal, 0);
    }
}
