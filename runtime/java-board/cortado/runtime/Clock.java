package cortado.runtime;

import cortado.annotation.Has;
import cortado.annotation.Needs;
import cortado.annotation.Uninterruptible;
import cortado.hardware.Timer;

/** The time since reset, and the alarm, over the board's timer. Neither needs a division. */
@Uninterruptible
final class Clock {
    static final long NEVER = Long.MAX_VALUE;

    private static final int NANOS_PER_SECOND = 1_000_000_000;
    private static final int FRACTION_BITS = 24;

    // Both have bits after the point.
    private static final long NANOS_PER_TICK = ((long) NANOS_PER_SECOND << FRACTION_BITS) / Board.TIMER.frequency();
    private static final long TICKS_PER_NANO = ((long) Board.TIMER.frequency() << 32) / NANOS_PER_SECOND + 1;

    private static long nanos;
    private static int fraction;

    /** When the alarm is wanted. */
    private static long deadline = NEVER;

    private Clock() {}

    /** Whether the program ever asks the time. If not, the timer stays off. */
    @Has("clock")
    static native boolean isUsed();

    static void start() {
        Board.TIMER.start();
        if (Board.CONTROLLER != null && Board.TIMER.line() != Timer.NO_LINE) {
            Board.CONTROLLER.enable(Board.TIMER.line());
        }
        arm();
    }

    @Needs("clock")
    static long now() {
        boolean unmasked = Cpu.mask();
        long passed = (Board.TIMER.elapsed() & 0xffffffffL) * NANOS_PER_TICK + fraction;
        fraction = (int) passed & (1 << FRACTION_BITS) - 1;
        long time = nanos += passed >>> FRACTION_BITS;
        Cpu.restore(unmasked);
        return time;
    }

    /** The time so far from now, or {@link #NEVER} if that is too far. */
    static long after(long interval) {
        long time = now() + interval;
        return time < 0 && interval > 0 ? NEVER : time;
    }

    /** Asks for an interrupt at this time, in place of the last one asked for. Interrupts are masked. */
    static void setAlarm(long time) {
        if (time != deadline) {
            deadline = time;
            arm();
        }
    }

    /** Handles the timer's interrupt, which may come before the time. Tells whether that has come. */
    static boolean ring() {
        boolean isDue = deadline <= now();
        if (isDue) {
            deadline = NEVER;
        }
        arm();
        return isDue;
    }

    private static void arm() {
        long left = deadline - now();
        int wait = left <= 0 ? 0 : left < NANOS_PER_SECOND / 2 ? (int) left : NANOS_PER_SECOND / 2;
        Board.TIMER.setAlarm((int) (wait * TICKS_PER_NANO >>> 32) + 1);
    }
}
