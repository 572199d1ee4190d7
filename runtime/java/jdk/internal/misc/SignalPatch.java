package jdk.internal.misc;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Signals;
import cortado.system.Processes;
import cortado.system.SignalNames;
import java.util.Hashtable;

@Patch
final class SignalPatch {
    @Alias private static Hashtable<Signal, Signal.Handler> handlers;
    @Alias private static Hashtable<Integer, Signal> signals;

    @Alias
    private static native void dispatch(int number);

    @Replace
    private static int findSignal0(String name) {
        return SignalNames.numberOf(name);
    }

    /** The JDK's codes are those of {@link Signals#set}, and -1 for a refusal. */
    @Replace
    @Needs("threads")
    private static long handle0(int number, long how) {
        switch (SignalNames.nameOf(number)) {
            // The kernel allows no handler, or the instruction would fault again as soon as one returned.
            case "KILL", "STOP", "ILL", "BUS", "FPE", "SEGV" -> {
                return -1;
            }
            default -> takeOverFromShutdown();
        }
        int before = Signals.set(number, (int) how);
        // As on the JVM, these stay ignored, so that nohup works.
        if (before == Signals.IGNORE && isTerminating(number)) {
            Signals.set(number, Signals.IGNORE);
        }
        return before;
    }

    @Replace
    private static void raise0(int number) {
        Processes.signal(Processes.current(), number);
    }

    /** The handlers that a program replaces first are those that exit, and it may call them. */
    private static void takeOverFromShutdown() {
        if (!signals.isEmpty()) {
            return;
        }
        Shutdown.watchSignals();
        for (int number = 1; number <= Signals.TERMINATE; number++) {
            if (isTerminating(number)) {
                Signal signal = new Signal(SignalNames.nameOf(number));
                signals.put(number, signal);
                handlers.put(signal, caught -> Shutdown.exitForSignal(caught.getNumber()));
            }
        }
        Shutdown.passSignalsTo(SignalPatch::dispatch);
    }

    private static boolean isTerminating(int number) {
        return number == Signals.HANG_UP || number == Signals.INTERRUPT || number == Signals.TERMINATE;
    }
}
