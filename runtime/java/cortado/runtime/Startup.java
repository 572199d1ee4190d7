package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** From the process's entry point to {@code main}, and from there to its exit. */
final class Startup {
    private Startup() {}

    /** The back end's start-up stub calls this as {@code cortado_main}. */
    @Uninterruptible
    static void enter(Address initialStack) {
        Address context = Address.onStack(ThreadContext.BYTES);
        Platform.initialize(initialStack);
        // A stack of our own has a known size, whatever limit the process was given.
        if (!Stacks.prepare(context, Address.of(Stacks.MAIN_BYTES))) {
            Platform.fatal("cannot reserve memory for the stack\n");
        }
        ThreadContext.install(context);
        Threads.adoptMain(context);
        Heap.initialize();
        Registers.callOnStack(mainThread(), Stacks.top(context));
    }

    @CodeOf("run")
    private static native Address mainThread();

    @NoStackCheck
    private static void run() {
        int status = 1;
        try {
            try {
                if (Parts.gcLog()) {
                    GcLog.initialize();
                }
                runMain(arguments());
                status = 0;
            } catch (Throwable uncaught) {
                Threads.current().dispatchUncaughtException(uncaught);
            }
        } catch (Throwable ignored) {
            // As on the JVM, what an uncaught exception's handler throws is dropped.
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

    private static String[] arguments() {
        // The first is the program's own name. A process can be started without even that.
        String[] arguments = new String[Math.max(Platform.argumentCount() - 1, 0)];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = Platform.text(Platform.arguments().loadWord((i + 1) * WORD_BYTES));
        }
        return arguments;
    }

    /** Initialises the main class and calls its {@code main}. */
    private static native void runMain(String[] arguments);
}
