package cortado.hardware;

import cortado.annotation.Uninterruptible;
import cortado.annotation.Unsupported;
import cortado.runtime.Build;
import cortado.runtime.Cpu;
import cortado.runtime.Traps;
import java.util.Objects;

/** A board's interrupts. Lines have the numbers that its interrupt controller gives them. */
public final class Interrupts {
    private Interrupts() {}

    /**
     * Gives a line its handler, in place of any other, and enables it.
     *
     * @throws IllegalArgumentException if the board has no such line, or its timer uses it
     */
    public static void attach(int line, InterruptHandler handler) {
        requireBoard();
        Traps.attach(line, Objects.requireNonNull(handler));
    }

    /** Disables a line, and takes its handler away. */
    public static void detach(int line) {
        requireBoard();
        Traps.attach(line, null);
    }

    /** Holds back a line's interrupts, or lets them through again if it has a handler. A handler may call this. */
    public static void setEnabled(int line, boolean enabled) {
        requireBoard();
        Traps.setEnabled(line, enabled);
    }

    /**
     * Starts a critical section, in which no handler and no other thread runs unless this one waits. They nest.
     *
     * @return what to give to {@link #restore}
     */
    public static boolean mask() {
        requireBoard();
        return Cpu.mask();
    }

    /** Ends a critical section. */
    public static void restore(boolean state) {
        requireBoard();
        if (state) {
            Traps.endCriticalSection();
        }
    }

    /** Runs something in a critical section. */
    public static void critical(Runnable action) {
        boolean state = mask();
        try {
            action.run();
        } finally {
            restore(state);
        }
    }

    private static void requireBoard() {
        if (Build.ON_RTOS) {
            refuseOnRtos();
        } else if (!Build.ON_BOARD) {
            refuse();
        }
    }

    /** Uninterruptible code cannot throw, so reaching this fails the build. */
    @Uninterruptible
    @Unsupported("`cortado.hardware.Interrupts` without --board")
    private static native void refuse();

    @Uninterruptible
    @Unsupported("`cortado.hardware.Interrupts` with --rtos, where interrupts belong to the RTOS")
    private static native void refuseOnRtos();
}
