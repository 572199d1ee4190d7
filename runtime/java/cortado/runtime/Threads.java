package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Starts and ends threads. Each is a thread of the kernel. */
public final class Threads {
    /** Guards {@link #users}, and is notified when that falls. */
    private static final Object CENSUS = new Object();

    /** Not final, so that an initialiser that asks for the running thread waits until run time. */
    private static ThreadPatch main = ThreadPatch.makeMain();

    /** How many live threads, besides the main one, are not daemons. */
    private static int users;

    /** The contexts of threads that have ended and may still be on their stacks, and those that are free. */
    private static Address ended;

    private static Address spare;

    private Threads() {}

    @Inline
    @Uninterruptible
    public static ThreadPatch current() {
        return Parts.threads() ? (ThreadPatch) ThreadContext.load(ThreadContext.THREAD).toObject() : main;
    }

    /** The kernel's number for the running thread; 0 for the main one, whose number is that of the process. */
    @Uninterruptible
    public static int kernelId() {
        return ThreadContext.slot(ThreadContext.load(ThreadContext.SELF), ThreadContext.TID).loadInt(0);
    }

    /** @param stackBytes 0 for the usual size */
    @Needs("threads")
    public static void start(ThreadPatch thread, long stackBytes) {
        thread.parker = new Parker(thread);
        countUser(thread, 1);
        thread.setState(Thread.State.RUNNABLE);
        if (!launch(thread, stackBytes > 0 ? Math.min(stackBytes, Integer.MAX_VALUE / 2) : Stacks.USUAL_BYTES)) {
            thread.setState(Thread.State.NEW);
            countUser(thread, -1);
            throw new OutOfMemoryError(
                    "unable to create native thread: possibly out of memory or process/resource limits reached");
        }
    }

    /** Holds a thread at its next safepoint, or lets it go on. */
    @NoStackCheck
    public static void setSuspended(ThreadPatch thread, boolean suspended) {
        Safepoints.takeToken();
        Address context = contextOf(thread);
        if (!context.isZero()) {
            Safepoints.stopOthers();
            ThreadContext.slot(context, ThreadContext.SUSPENDED).storeInt(0, suspended ? 1 : 0);
            Platform.wake(ThreadContext.slot(context, ThreadContext.SUSPENDED), 1);
            Safepoints.resumeOthers();
        }
        Safepoints.releaseToken();
        Safepoints.poll();
    }

    /** The threads that have a stack, oldest first, after some nulls. */
    @NoStackCheck
    public static ThreadPatch[] all() {
        if (!Parts.threads()) {
            return new ThreadPatch[] {main};
        }
        for (int room = 16; ; room *= 2) {
            ThreadPatch[] threads = new ThreadPatch[room];
            Safepoints.takeToken();
            boolean fits = list(threads);
            Safepoints.releaseToken();
            if (fits) {
                return threads;
            }
        }
    }

    @Uninterruptible
    private static boolean list(ThreadPatch[] threads) {
        Address context = Safepoints.contexts;
        for (int i = threads.length - 1; i >= 0 && !context.isZero(); i--) {
            threads[i] = (ThreadPatch) ThreadContext.get(context, ThreadContext.THREAD).toObject();
            context = Safepoints.next(context);
        }
        return context.isZero();
    }

    /** Zero if the thread is not alive. The caller holds the token. */
    @Uninterruptible
    static Address contextOf(ThreadPatch thread) {
        Address context = Safepoints.contexts;
        while (!context.isZero() && ThreadContext.get(context, ThreadContext.THREAD).toObject() != thread) {
            context = Safepoints.next(context);
        }
        return context;
    }

    @Uninterruptible
    static void adoptMain(Address context) {
        Safepoints.contexts = context;
        if (Parts.threads()) {
            ThreadContext.store(ThreadContext.THREAD, Address.of(main));
            main.parker.context = context;
        }
    }

    /** Ends the main thread as others see it, and waits for all that are not daemons. */
    static void awaitUsers() {
        end(main);
        synchronized (CENSUS) {
            while (users > 0) {
                try {
                    CENSUS.wait();
                } catch (InterruptedException ignored) {
                    // The thread has ended, so there is nothing left to interrupt.
                }
            }
        }
    }

    @NoStackCheck
    private static boolean launch(ThreadPatch thread, long stackBytes) {
        Safepoints.takeToken();
        boolean started = spawn(thread, Address.of(stackBytes));
        Safepoints.releaseToken();
        return started;
    }

    @Uninterruptible
    private static boolean spawn(ThreadPatch thread, Address stackBytes) {
        reap();
        if (spare.isZero()) {
            spare = NativeMemory.allocate(Address.of(ThreadContext.BYTES));
            if (spare.isZero()) {
                return false;
            }
            ThreadContext.set(spare, ThreadContext.NEXT, Address.zero());
        }
        Address context = spare;
        Address otherSpares = Safepoints.next(context);
        if (!Stacks.prepare(context, stackBytes)) {
            return false;
        }
        ThreadContext.set(context, ThreadContext.THREAD, Address.of(thread));
        ThreadContext.set(context, ThreadContext.BLOCKED, Address.of(1));
        thread.parker.context = context;
        Address tid = ThreadContext.slot(context, ThreadContext.TID);
        boolean started = Platform.spawn(entry(), context, Stacks.top(context), tid);
        ThreadContext.set(context, ThreadContext.NEXT, started ? Safepoints.contexts : otherSpares);
        if (started) {
            Safepoints.contexts = context;
            spare = otherSpares;
        } else {
            Stacks.release(context);
        }
        return started;
    }

    /** Frees the stacks that their threads have left. */
    @Uninterruptible
    private static void reap() {
        Address context = ended;
        for (ended = Address.zero(); !context.isZero(); ) {
            Address next = Safepoints.next(context);
            if (ThreadContext.slot(context, ThreadContext.TID).loadInt(0) == 0) {
                Stacks.release(context);
                ThreadContext.set(context, ThreadContext.NEXT, spare);
                spare = context;
            } else {
                ThreadContext.set(context, ThreadContext.NEXT, ended);
                ended = context;
            }
            context = next;
        }
    }

    @CodeOf("begin")
    private static native Address entry();

    @NoStackCheck
    private static void begin(Address context) {
        ThreadContext.install(context);
        Safepoints.unblock();
        try {
            live(current());
        } catch (Throwable ignored) {
            // As on the JVM, what an uncaught exception's handler throws is dropped.
        }
        Safepoints.takeToken();
        unlist(context);
        Safepoints.releaseToken();
    }

    private static void live(ThreadPatch thread) {
        try {
            thread.publishName();
            thread.run();
        } catch (Throwable uncaught) {
            thread.dispatchUncaughtException(uncaught);
        } finally {
            end(thread);
            countUser(thread, -1);
        }
    }

    private static void end(ThreadPatch thread) {
        try {
            // The main thread goes on to run the shutdown hooks, and needs its group for that.
            if (thread != main) {
                thread.exit();
            }
        } finally {
            synchronized (thread) {
                thread.setState(Thread.State.TERMINATED);
                thread.notifyAll();
            }
        }
    }

    @Uninterruptible
    private static void unlist(Address context) {
        reap();
        if (Safepoints.contexts.is(context)) {
            Safepoints.contexts = Safepoints.next(context);
        }
        for (Address other = Safepoints.contexts; !other.isZero(); other = Safepoints.next(other)) {
            if (Safepoints.next(other).is(context)) {
                ThreadContext.set(other, ThreadContext.NEXT, Safepoints.next(context));
            }
        }
        ThreadContext.set(context, ThreadContext.NEXT, ended);
        ended = context;
    }

    private static void countUser(ThreadPatch thread, int change) {
        if (!thread.isDaemon()) {
            synchronized (CENSUS) {
                users += change;
                CENSUS.notify();
            }
        }
    }
}
