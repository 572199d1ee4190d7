import cortado.c.CExport;
import cortado.c.CFunction;
import cortado.realtime.RealtimeThread;
import java.io.IOException;

/** Java's threads as tasks of FreeRTOS, with scheduling.c. It is called from a C task of priority 5. */
public class Scheduling {
    private static final Object LOCK = new Object();
    private static final StringBuffer ORDER = new StringBuffer();
    private static final int HOG_TICKS = 200;

    private static volatile boolean isDone;
    private static volatile int visits;

    /** The kernel's name and priority for the running task. */
    @CFunction("own_name")
    static native String ownName();

    @CFunction(value = "own_priority", leaf = true)
    static native int ownPriority();

    /** Starts a C task that sleeps for a tick, and then keeps the CPU for so many. */
    @CFunction("start_hog")
    static native void startHog(int priority, int ticks);

    @CFunction(value = "is_hogging", leaf = true)
    static native boolean isHogging();

    /** Starts a C task that calls {@link #visit}, detaches and ends. */
    @CFunction("start_visitor")
    static native void startVisitor(int stackBytes);

    /** Takes nearly all the stack that C may, and calls {@link #recurse}. */
    @CFunction("recurse_in_c")
    static native int recurseInC(int depth);

    @CFunction("xPortGetFreeHeapSize")
    static native int freeBytes();

    private interface Work {
        void run() throws InterruptedException;
    }

    private static Thread start(int priority, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setPriority(priority);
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

    private static void priorities() throws InterruptedException {
        Thread urgent = start(6, () -> ORDER.append('a'));
        ORDER.append('b');
        Thread idle = start(1, () -> ORDER.append('d'));
        ORDER.append('c');
        idle.setPriority(Thread.MAX_PRIORITY);
        ORDER.append('e');
        finish("preempted", urgent, idle);

        for (int priority : new int[] {2, 30}) {
            RealtimeThread thread = new RealtimeThread(priority, () -> ORDER.append(ownName() + " " + ownPriority()));
            thread.setName(priority == 2 ? "café" : "5 € and much more");
            thread.start();
            finish("granted " + thread.isGranted(), thread);
        }
    }

    private static Thread contender(int priority, boolean waits) {
        return start(priority, () -> {
            synchronized (LOCK) {
                if (waits) {
                    LOCK.wait();
                }
                ORDER.append(priority);
            }
        });
    }

    private static void monitors() throws InterruptedException {
        Thread[] threads;
        synchronized (LOCK) {
            threads = new Thread[] {contender(6, false), contender(9, false), contender(7, false)};
        }
        finish("locked", threads);

        threads = new Thread[] {contender(6, true), contender(9, true), contender(7, true)};
        for (int i = 0; i < threads.length; i++) {
            synchronized (LOCK) {
                LOCK.notify();
            }
        }
        finish("notified", threads);
    }

    /** A C task takes the CPU from a thread that a more urgent one then has to wait for. */
    private static void inversion(String name, Runnable low, Runnable high) throws InterruptedException {
        isDone = false;
        Thread slow = start(2, () -> {
            startHog(7, HOG_TICKS);
            while (!isDone) {
                low.run();
            }
            ORDER.append(" at ").append(ownPriority());
        });
        Thread fast = start(9, () -> {
            while (!isHogging()) {
                Thread.sleep(1);
            }
            high.run();
            ORDER.append(isHogging() ? "in time" : "late");
            isDone = true;
        });
        finish(name, slow, fast);
    }

    /** The owner of a monitor needs the CPU for ten ticks, and is wanted by a thread that holds another. */
    private static void chain() throws InterruptedException {
        Object outer = new Object();
        Thread owner = start(2, () -> {
            synchronized (LOCK) {
                startHog(7, HOG_TICKS);
                for (long start = System.nanoTime(); System.nanoTime() - start < 10_000_000; ) {}
                ORDER.append(ownPriority());
            }
            ORDER.append(ownPriority());
        });
        Thread link = start(3, () -> {
            Thread.sleep(1);
            synchronized (outer) {
                synchronized (LOCK) {
                    ORDER.append(ownPriority());
                }
                ORDER.append(ownPriority());
            }
            ORDER.append(ownPriority());
        });
        Thread urgent = start(9, () -> {
            Thread.sleep(5);
            synchronized (outer) {
                ORDER.append(isHogging() ? " in time " : " late ");
            }
        });
        finish("inherited", owner, link, urgent);
    }

    @CExport
    static int recurse(int depth) {
        return depth < 0 ? recurse(depth - 1) + 1 : recurseInC(depth + 1);
    }

    private static void overflow() {
        for (int depth = -1; depth <= 0; depth++) {
            try {
                recurse(depth);
            } catch (StackOverflowError expected) {
                ORDER.append('S');
            }
        }
    }

    private static void limits() throws InterruptedException {
        overflow();
        finish("overflowed", start(6, Scheduling::overflow));
        try {
            new Thread(null, () -> {}, "huge", 1 << 20).start();
        } catch (OutOfMemoryError expected) {
            System.out.println("no room for a stack");
        }
        int[] free = new int[2];
        for (int round = 0; round < 40; round++) {
            start(3 + round % 5, () -> Thread.sleep(1)).join();
            startVisitor(8192);
            // The idle task frees the stacks.
            Thread.sleep(3);
            free[round / 20] = freeBytes();
        }
        System.out.println(visits + " visits leaked " + (free[0] - free[1]));
    }

    @CExport
    static void visit() {
        System.gc();
        visits += Thread.currentThread().isDaemon() && ownPriority() == 8 ? 1 : 0;
    }

    /** The first byte of the input says how to end. */
    @CExport("scheduling_run")
    static void run() throws InterruptedException, IOException {
        if (System.in.read() == 's') {
            startVisitor(1024);
        }
        priorities();
        monitors();
        inversion("stopped", () -> {}, System::gc);
        inversion("resumed", System::gc, () -> {});
        chain();
        limits();
        System.exit(7);
    }
}
