package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.AddressOf;
import cortado.annotation.CodeOf;
import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** The process's signals. A handler only notes its signal, and a thread that waits for that does the work. */
public final class Signals {
    public static final int HANG_UP = 1;
    public static final int INTERRUPT = 2;
    public static final int KILL = 9;
    public static final int BROKEN_PIPE = 13;
    public static final int TERMINATE = 15;

    public static final int DEFAULT = 0;
    public static final int IGNORE = 1;
    public static final int TRAP = 2;

    /** A bit for each signal below 32 that has come and not been taken. */
    private static final Futex PENDING = new Futex();

    private Signals() {}

    /**
     * Catches a signal, unless the process was started with it ignored. It interrupts a system call of the
     * thread that gets it. One below 32 is also passed to {@link #take}.
     */
    public static void trap(int signal) {
        if (set(signal, TRAP) == IGNORE) {
            set(signal, IGNORE);
        }
    }

    /** Sets a signal to {@link #DEFAULT}, {@link #IGNORE} or {@link #TRAP}, and gives what it was. */
    @Uninterruptible
    public static int set(int signal, int how) {
        Address old = install(signal, how == TRAP ? handler() : Address.of(how), restorer());
        return old.isBelow(Address.of(TRAP)) ? old.toInt() : TRAP;
    }

    /** Waits for a trapped signal, and gives its number. */
    public static int take() {
        while (true) {
            int pending = PENDING.get();
            if (pending == 0) {
                Platform.awaitBlocked(PENDING.address(), 0, Long.MAX_VALUE);
            } else if (PENDING.address().compareAndSwap(pending, pending & pending - 1) == pending) {
                return Integer.numberOfTrailingZeros(pending);
            }
        }
    }

    /** As on the JVM, writing to a closed pipe is an IOException and not the end of the process. */
    @Uninterruptible
    static void initialize() {
        install(BROKEN_PIPE, Address.of(IGNORE), Address.zero());
        // C may replace the handler, or enter Java on a thread that blocks the signal.
        if (Parts.nullTraps() && !Build.WITH_C) {
            trapNulls();
        }
    }

    /** The code generator leaves tests for null to faults in a program that calls this. */
    @Extern(value = "cortado_trap_nulls", leaf = true)
    private static native void trapNulls();

    /** Gives the handler that there was. */
    @Uninterruptible
    private static Address install(int signal, Address handler, Address restorer) {
        Address action = Address.onStack(64);
        Memory.fillWords(action, action.plus(64), Address.zero());
        action.storeWord(Linux.SIGACTION_HANDLER_OFFSET, handler);
        if (Linux.SA_RESTORER != 0) {
            action.storeWord(WORD_BYTES, Address.of(Linux.SA_RESTORER));
            action.storeWord(2 * WORD_BYTES, restorer);
        }
        Address none = Address.zero();
        Address old = Address.onStack(64);
        Linux.call(Address.of(Linux.RT_SIGACTION), Address.of(signal), action, old,
                Address.of(Linux.SIGSET_BYTES), none, none);
        return old.loadWord(Linux.SIGACTION_HANDLER_OFFSET);
    }

    @CodeOf("handle")
    private static native Address handler();

    @AddressOf("cortado_signal_return")
    private static native Address restorer();

    @Uninterruptible
    private static void handle(int signal) {
        for (int pending; signal < Integer.SIZE && ((pending = PENDING.get()) & 1 << signal) == 0; ) {
            if (PENDING.address().compareAndSwap(pending, pending | 1 << signal) == pending) {
                Platform.wake(PENDING.address(), 1);
                return;
            }
        }
    }
}
