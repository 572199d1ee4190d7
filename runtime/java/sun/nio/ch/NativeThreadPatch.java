package sun.nio.ch;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Parts;
import cortado.runtime.Signals;
import cortado.runtime.Threads;
import cortado.system.Kernel;
import cortado.system.Processes;
import cortado.system.SystemCall;

/** Ends another thread's blocking system call, with a signal that does nothing else. */
@Patch(replacesInitializer = true)
final class NativeThreadPatch {
    /** A real-time signal that neither C libraries nor QEMU keep for themselves. */
    private static final int WAKE_UP = 40;

    /** Early updates lack it. */
    @Replace(optional = true)
    @Before(21)
    private static boolean supportPendingSignals0() {
        return false;
    }

    @Replace
    @Since(25)
    static boolean supportPendingSignals() {
        return false;
    }

    @Replace
    @Since(21)
    static long current0() {
        return current();
    }

    /** A virtual thread blocks and is woken as any other. */
    @Replace
    @Since(21)
    static boolean isVirtualThread(long thread) {
        return false;
    }

    /** Never 0, which the JDK takes for no thread. */
    @Replace
    public static long current() {
        return Parts.threads() ? Threads.kernelId() + 1L : -1;
    }

    @Replace
    public static void signal(long thread) {
        if (Parts.threads()) {
            Signals.set(WAKE_UP, Signals.TRAP);
            int process = Processes.current();
            Kernel.call(SystemCall.TGKILL, process, thread == 1 ? process : (int) thread - 1, WAKE_UP);
        }
    }
}
