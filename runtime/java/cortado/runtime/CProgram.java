package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.AddressOf;
import cortado.annotation.Export;
import cortado.annotation.Uninterruptible;
import cortado.c.CFunction;

/** What the C in a program expects at its start and its end. */
public final class CProgram {
    /** What the C library gave to {@code main}. */
    static int argumentCount;

    private CProgram() {}

    /** Runs the destructors. With a C library that flushes its streams too, and does not return. */
    public static void finish(int status) {
        if (Build.IS_GUEST) {
            exitBlocked(status);
        } else {
            for (Address entry = destructorsEnd(); destructors().isBelow(entry); ) {
                call((entry = entry.minus(WORD_BYTES)).loadWord(0));
            }
        }
    }

    /** Readies the border, and runs the constructors unless the C library has. */
    static void construct() {
        RemoteFences.ask();
        if (!Build.IS_GUEST) {
            for (Address entry = constructors(); entry.isBelow(constructorsEnd()); entry = entry.plus(WORD_BYTES)) {
                call(entry.loadWord(0));
            }
        }
    }

    @Export("main")
    @Uninterruptible
    private static void enter(int count, Address arguments) {
        argumentCount = count;
        // The arguments are where the kernel put them. The count was just below, but ARM's start-up code overwrites it.
        Startup.begin(arguments.minus(WORD_BYTES));
    }

    /** A destructor may call Java. This thread's frames will not run again, so they need no anchor. */
    @Uninterruptible
    private static void exitBlocked(int status) {
        ThreadContext.store(ThreadContext.CROSSING, Address.zero());
        Safepoints.block(Address.zero());
        Host.exit(status);
    }

    @CFunction(indirect = true)
    private static native void call(Address function);

    @AddressOf("__init_array_start")
    private static native Address constructors();

    @AddressOf("__init_array_end")
    private static native Address constructorsEnd();

    @AddressOf("__fini_array_start")
    private static native Address destructors();

    @AddressOf("__fini_array_end")
    private static native Address destructorsEnd();
}
