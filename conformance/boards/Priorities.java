import cortado.realtime.PeriodicThread;
import cortado.realtime.RealtimeThread;

/** The scheduler. Under QEMU's instruction counter, its times are exact and the same in every run. */
public class Priorities {
    private static final long MILLISECOND = 1_000_000;
    private static final Object OUTER = new Object();
    private static final Object INNER = new Object();
    private static final StringBuffer ORDER = new StringBuffer();

    private static volatile long waited;
    private static volatile int turns;

    private static void work(long nanos) {
        // Only the time that this thread runs counts. A longer gap is another thread's.
        for (long last = System.nanoTime(), now; nanos > 0; last = now) {
            now = System.nanoTime();
            nanos -= now - last < MILLISECOND / 10 ? now - last : 0;
        }
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Thread start(int priority, Runnable work) {
        Thread thread = new RealtimeThread(priority, work);
        thread.start();
        return thread;
    }

    private static void finish(String name, Thread... threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(name + " " + ORDER);
        ORDER.setLength(0);
    }

    private static void hold(Object lock, Runnable inside) {
        synchronized (lock) {
            inside.run();
        }
    }

    /** The low thread has 4 ms of work in the monitor. Without inheritance, the high one would wait for 20 ms more. */
    private static void inversion(boolean throughChain) throws InterruptedException {
        Thread high = start(9, () -> {
            pause(3);
            long start = System.nanoTime();
            hold(throughChain ? OUTER : INNER, () -> ORDER.append('H'));
            waited = System.nanoTime() - start;
        });
        Thread middle = start(5, () -> {
            pause(2);
            work(20 * MILLISECOND);
            ORDER.append('M');
        });
        Thread link = start(2, () -> {
            pause(1);
            hold(OUTER, () -> hold(throughChain ? INNER : OUTER, () -> {}));
        });
        Thread low = start(1, () -> hold(INNER, () -> {
            work(4 * MILLISECOND);
            ORDER.append('L');
        }));
        low.join();
        high.join();
        finish(waited < 4 * MILLISECOND ? "bounded" : "waited " + waited, middle, link);
    }

    private static Thread waiter(int priority) {
        return start(priority, () -> {
            synchronized (INNER) {
                try {
                    INNER.wait();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                ORDER.append(priority);
            }
        });
    }

    private static Thread contender(int priority) {
        return start(priority, () -> hold(INNER, () -> ORDER.append(priority)));
    }

    public static void main(String[] args) throws InterruptedException {
        Thread urgent = start(1, () -> ORDER.append('a'));
        ORDER.append('b');
        Thread idle = new Thread(() -> ORDER.append('d'));
        idle.setPriority(Thread.MIN_PRIORITY);
        idle.start();
        work(12 * MILLISECOND);
        ORDER.append('c');
        idle.setPriority(Thread.MAX_PRIORITY);
        ORDER.append('e');
        finish("preempted", urgent, idle);

        inversion(false);
        inversion(true);

        Thread[] threads;
        synchronized (INNER) {
            threads = new Thread[] {contender(2), contender(7), contender(4)};
        }
        finish("locked", threads);

        threads = new Thread[] {waiter(3), waiter(8), waiter(5)};
        for (int i = 0; i < threads.length; i++) {
            hold(INNER, INNER::notify);
        }
        finish("notified", threads);

        Thread equal = new Thread(() -> {
            while (turns == 0) {}
            turns = 2;
        });
        equal.start();
        for (turns = 1; turns == 1; ) {}
        ORDER.append(turns);
        finish("sliced", equal);

        PeriodicThread periodic = new PeriodicThread(3, MILLISECOND, () -> work(++turns == 7 ? 5 * MILLISECOND / 2 : 0));
        long start = System.nanoTime();
        periodic.start();
        while (periodic.steps() < 20) {
            pause(1);
        }
        long periods = (System.nanoTime() - start) / MILLISECOND;
        periodic.interrupt();
        ORDER.append(periods >= 20 && periods <= 22 ? "on time" : periods);
        finish("missed " + periodic.missedPeriods(), periodic);
    }
}
