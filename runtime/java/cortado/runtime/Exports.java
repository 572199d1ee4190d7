package cortado.runtime;

import cortado.annotation.EntryOf;
import cortado.annotation.Export;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** What goes around a {@link cortado.c.CExport}, and the functions by which C controls the runtime. */
public final class Exports {
    private Exports() {}

    public static void start() {
        Attachments.introduce(null, null, true);
        if (Parts.gcLog()) {
            GcLog.initialize();
        }
    }

    /** Waits for the threads that are not daemons, and runs the shutdown hooks. */
    public static void stop() {
        Attachments.introduce(null, null, true);
        if (Parts.threads()) {
            Threads.awaitOtherUsers();
        }
        Shutdown.runHooks();
    }

    /** Tells whether the method may run. */
    @Inline
    static boolean begin() {
        Attachments.introduce(null, null, true);
        if (Threads.current().heldException == null) {
            return true;
        }
        return !Crossings.isCalledBack() && Crossings.take() != null;
    }

    @NoStackCheck
    static void fail(Throwable exception) {
        if (!Crossings.isCalledBack()) {
            try {
                Threads.current().dispatchUncaughtException(exception);
            } catch (Throwable second) {
                Threads.dropSecondException(second);
            }
        }
        Crossings.hold(exception);
    }

    /** Optional, since any call does as much. */
    @Export("cortado_start")
    @Uninterruptible
    private static void startForC() {
        enterToStart();
    }

    @Export("cortado_stop")
    @Uninterruptible
    private static void stopForC() {
        enterToStop();
    }

    @Export("cortado_detach_thread")
    @Uninterruptible
    private static int detachForC() {
        return Attachments.detach() ? 0 : -1;
    }

    @Export("cortado_take_exception")
    @Uninterruptible
    private static Address takeExceptionForC() {
        return Attachments.find().isZero() ? Address.zero() : enterToTakeException();
    }

    @EntryOf("start")
    @Uninterruptible
    private static native void enterToStart();

    @EntryOf("stop")
    @Uninterruptible
    private static native void enterToStop();

    @EntryOf("takeException")
    @Uninterruptible
    private static native Address enterToTakeException();

    private static Address takeException() {
        Attachments.introduce(null, null, true);
        Throwable exception = Crossings.take();
        return exception == null ? Address.zero() : CValues.lend(exception.toString());
    }
}
