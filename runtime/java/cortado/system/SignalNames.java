package cortado.system;

import cortado.runtime.Build;
import java.util.Arrays;

/** The names of the signals below 32, without "SIG". */
public final class SignalNames {
    private static final String[] FROM_ONE = (Build.ARCHITECTURE.equals("mips")
            ? "HUP INT QUIT ILL TRAP ABRT EMT FPE KILL BUS SEGV SYS PIPE ALRM TERM USR1 USR2 CHLD PWR WINCH URG IO "
                    + "STOP TSTP CONT TTIN TTOU VTALRM PROF XCPU XFSZ"
            : "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP "
                    + "TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS").split(" ");

    private SignalNames() {}

    /** -1 if no signal has the name. */
    public static int numberOf(String name) {
        int index = Arrays.asList(FROM_ONE).indexOf(name);
        return index < 0 ? -1 : index + 1;
    }

    public static String nameOf(int signal) {
        return FROM_ONE[signal - 1];
    }
}
