package cortado.runtime;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Puts one thread to sleep and wakes it. Sleeping, parking, waiting and contended locks are all loops
 * around {@link #doze}, each with a condition of its own.
 */
public final class Parker {
    // The states of the context's WAKE_UP word.
    private static final int AWAKE = 0;
    private static final int SIGNALLED = 1;
    private static final int ASLEEP = 2;

    final ThreadPatch thread;
    Address context;

    // These belong to the parking lot. The key is null unless the thread is in a queue.
    volatile Object key;
    boolean waitsForLock;
    Parker next;

    /** In firmware, the object whose monitor the thread has given up in order to wait. */
    Object released;

    private volatile boolean permit;

    public Parker(ThreadPatch thread) {
        this.thread = thread;
    }

    /** {@link Thread#sleep}. */
    public static void sleep(long millis) throws InterruptedException {
        sleepNanos(timeoutOf(millis));
    }

    public static void sleepNanos(long nanos) throws InterruptedException {
        Parker self = Threads.current().parker;
        self.thread.setState(Thread.State.TIMED_WAITING);
        for (long start = System.nanoTime(), left = nanos; left > 0 && !self.thread.interrupted; ) {
            self.doze(left);
            left = nanos - (System.nanoTime() - start);
        }
        self.thread.setState(Thread.State.RUNNABLE);
        if (Thread.interrupted()) {
            throw new InterruptedException("sleep interrupted");
        }
    }

    /** Sleeps unless the running thread has a permit, which it uses up, or is interrupted. */
    public static void park(long nanos, boolean timed) {
        Parker self = Threads.current().parker;
        self.thread.setState(timed ? Thread.State.TIMED_WAITING : Thread.State.WAITING);
        for (long start = System.nanoTime(), left = nanos; left > 0 && !self.permit && !self.thread.interrupted; ) {
            self.doze(left);
            left = nanos - (System.nanoTime() - start);
        }
        self.permit = false;
        self.thread.setState(Thread.State.RUNNABLE);
    }

    /** Gives a permit for {@link #park}. */
    public void unpark() {
        permit = true;
        wake();
    }

    /** Ends the thread's present or next {@link #doze}. */
    @Uninterruptible
    public void wake() {
        if (Parts.threads() && !context.isZero() && exchange(SIGNALLED) == ASLEEP) {
            Platform.wake(ThreadContext.slot(context, ThreadContext.WAKE_UP), 1);
        }
    }

    /** Sleeps for at most this long. It may return early for no reason. */
    @NoStackCheck
    void doze(long nanos) {
        if (!Parts.threads()) {
            Platform.sleep(nanos);
            return;
        }
        Address word = ThreadContext.slot(context, ThreadContext.WAKE_UP);
        if (word.compareAndSwap(AWAKE, ASLEEP) == AWAKE) {
            Platform.awaitBlocked(word, ASLEEP, nanos);
        }
        exchange(AWAKE);
    }

    /** Sleeps while it is in a queue of the parking lot, unless it is interrupted or the time runs out. */
    @NoStackCheck
    void dozeWhileQueued(long nanos) {
        thread.setState(nanos == Long.MAX_VALUE ? Thread.State.WAITING : Thread.State.TIMED_WAITING);
        for (long start = Platform.steadyTime(), left = nanos; left > 0 && key != null && !thread.interrupted; ) {
            doze(left);
            left = nanos - (Platform.steadyTime() - start);
        }
        thread.setState(Thread.State.RUNNABLE);
    }

    /** Nanoseconds, short of the greatest {@code long}, which means for ever. */
    static long timeoutOf(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("timeout value is negative");
        }
        return Math.min(millis, Long.MAX_VALUE / 1_000_000) * 1_000_000;
    }

    @Uninterruptible
    private int exchange(int state) {
        Address word = ThreadContext.slot(context, ThreadContext.WAKE_UP);
        int old;
        do {
            old = word.loadInt(0);
        } while (word.compareAndSwap(old, state) != old);
        return old;
    }
}
