package java.lang;

import cortado.annotation.Inline;
import cortado.runtime.Build;
import cortado.runtime.CProgram;
import cortado.runtime.Parts;
import cortado.runtime.Platform;
import cortado.runtime.Signals;
import java.util.function.IntConsumer;

/** The end of the process, and the JDK's three hooks: for the console, the application's own, and for deleting files. */
public final class Shutdown {
    private static final int SIGNAL_STATUS = 128;

    private static Runnable console;
    private static Runnable application;
    private static Runnable files;
    private static volatile int runningSlot = -1;
    private static boolean watchingSignals;
    private static volatile IntConsumer signalListener;

    private Shutdown() {}

    /** A second caller waits for ever, since the first one ends the process. */
    public static synchronized void exit(int status) {
        runEachHook();
        halt(status);
    }

    /** For a library, whose host ends the process. */
    public static synchronized void runHooks() {
        runEachHook();
    }

    @Inline
    public static void halt(int status) {
        if (Build.WITH_C) {
            CProgram.finish(status);
        }
        Platform.exit(status);
    }

    static void add(int slot, boolean evenWhileRunning, Runnable hook) {
        if (runningSlot >= (evenWhileRunning ? slot : 0)) {
            throw new IllegalStateException("Shutdown in progress");
        }
        switch (slot) {
            case 0 -> console = hook;
            case 1 -> application = hook;
            default -> files = hook;
        }
    }

    /** Makes the signals that end a process run the hooks first. A library leaves them to its host. */
    public static void watchSignals() {
        synchronized (ApplicationShutdownHooks.class) {
            if (!Parts.threads() || Build.ON_BOARD || Build.IS_LIBRARY || watchingSignals) {
                return;
            }
            watchingSignals = true;
        }
        Thread watcher = new Thread(Shutdown::dispatchSignals, "Signal Dispatcher");
        watcher.setDaemon(true);
        watcher.start();
        Signals.trap(Signals.HANG_UP);
        Signals.trap(Signals.INTERRUPT);
        Signals.trap(Signals.TERMINATE);
    }

    /** From now on the listener gets every trapped signal, and decides whether to exit. */
    public static void passSignalsTo(IntConsumer listener) {
        signalListener = listener;
    }

    public static void exitForSignal(int signal) {
        exit(SIGNAL_STATUS + signal);
    }

    private static void dispatchSignals() {
        while (true) {
            int signal = Signals.take();
            if (signalListener == null) {
                exitForSignal(signal);
            }
            signalListener.accept(signal);
        }
    }

    @Inline
    private static void runEachHook() {
        run(0, console);
        run(1, application);
        run(2, files);
    }

    private static void run(int slot, Runnable hook) {
        if (hook != null && slot > runningSlot) {
            runningSlot = slot;
            try {
                hook.run();
            } catch (Throwable ignored) {
                // The other hooks must still run.
            }
        }
    }
}
