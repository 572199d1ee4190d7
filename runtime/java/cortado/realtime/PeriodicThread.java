package cortado.realtime;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * A real-time thread that runs a step once in every period, from its start until it is interrupted.
 *
 * <p>Periods begin at exact multiples of their length, so they do not drift. One that ends before its step has is
 * <em>missed</em>. So is one that passes with no step at all; that step is dropped.
 */
public final class PeriodicThread extends RealtimeThread {
    private final long periodNanos;
    private final Runnable step;

    private volatile long steps;
    private volatile long missedPeriods;
    private volatile long worstDelayNanos;

    public PeriodicThread(int priority, long periodNanos, Runnable step) {
        super(priority, null);
        if (periodNanos <= 0) {
            throw new IllegalArgumentException("the period must be above zero");
        }
        this.periodNanos = periodNanos;
        this.step = Objects.requireNonNull(step);
    }

    @Override
    public void run() {
        for (long begins = System.nanoTime(); awaitTime(begins); ) {
            long delay = System.nanoTime() - begins;
            if (delay > worstDelayNanos) {
                worstDelayNanos = delay;
            }
            step.run();
            steps++;
            long taken = System.nanoTime() - begins;
            long missed = taken <= periodNanos ? 0 : taken / periodNanos;
            missedPeriods += missed;
            begins += Math.max(missed, 1) * periodNanos;
        }
    }

    /** How many steps have finished. */
    public long steps() {
        return steps;
    }

    public long missedPeriods() {
        return missedPeriods;
    }

    /** The longest time from the beginning of a period to the start of its step. */
    public long worstDelayNanos() {
        return worstDelayNanos;
    }

    private boolean awaitTime(long time) {
        for (long left; !isInterrupted() && (left = time - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
        return !isInterrupted();
    }
}
