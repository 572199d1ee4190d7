package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Export;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** From the process's entry point to {@code main}, and from there to its exit. */
final class Startup {
    private Startup() {}

    /** The back end's start-up stub calls this. */
    @Export("cortado_main")
    @Uninterruptible
    static void enter(Address initialStack) {
        begin(initialStack);
    }

    @Inline
    @Uninterruptible
    static void begin(Address initialStack) {
        Address context = Address.onStack(ThreadContext.BYTES);
        PlatformOnLinuxPatch.initialize(initialStack);
        // A stack of our own has a known size, whatever limit the process was given.
        if (!Stacks.prepare(context, Address.of(Stacks.MAIN_BYTES))) {
            Platform.fatal("cannot reserve memory for the stack\n");
        }
        ThreadContext.install(context);
        if (Build.IS_GUEST) {
            Host.initialize();
            Host.setContext(context);
        }
        launch(context);
    }

    /** Makes the installed context that of the main thread, and moves to its stack. */
    @Uninterruptible
    static void launch(Address context) {
        Threads.adoptMain(context);
        Heap.initialize();
        Registers.callOnStack(mainThread(), Stacks.top(context));
    }

    @CodeOf("run")
    private static native Address mainThread();

    @NoStackCheck
    private static void run() {
        if (Build.ON_BOARD) {
            // Only now has this thread left the stack that traps use.
            Traps.allow();
        }
        int status = 1;
        try {
            try {
                if (Parts.gcLog()) {
                    GcLog.initialize();
                }
                if (Build.WITH_C) {
                    CProgram.construct();
                }
                runMain(Parts.arguments() ? Platform.arguments() : new String[0]);
                status = 0;
            } catch (Throwable uncaught) {
                Threads.current().dispatchUncaughtException(uncaught);
            }
        } catch (Throwable second) {
            Threads.dropSecondException(second);
        }
        try {
            if (Parts.threads()) {
                Threads.awaitUsers();
            }
            Shutdown.exit(status);
        } finally {
            Platform.exit(status);
        }
    }

    /** Initialises the main class and calls its {@code main}. */
    private static native void runMain(String[] arguments);
}
