package cortado.realtime;

import cortado.runtime.Threads;

/**
 * A thread that is more urgent than every ordinary one.
 *
 * <p>On a board, it runs whenever it is ready and no higher priority is. On Linux it asks for the same priority of
 * {@code SCHED_FIFO}, and runs as an ordinary thread if the process is not allowed that. On an RTOS, the port chooses
 * its task's priority.
 */
public class RealtimeThread extends Thread {
    public static final int LOWEST = 1;
    public static final int HIGHEST = 32;

    private final int realtimePriority;

    /** @param priority from {@link #LOWEST} to {@link #HIGHEST} */
    public RealtimeThread(int priority, Runnable work) {
        super(work);
        if (priority < LOWEST || priority > HIGHEST) {
            throw new IllegalArgumentException("a real-time priority must be from 1 to 32");
        }
        realtimePriority = priority;
    }

    @Override
    public void start() {
        Threads.setRealtimePriority(this, realtimePriority);
        super.start();
    }

    public final int realtimePriority() {
        return realtimePriority;
    }

    /** Whether it has been started, and the system has given it its priority. */
    public final boolean isGranted() {
        return Threads.isGranted(this);
    }
}
