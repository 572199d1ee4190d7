package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Starts and ends threads. Each is a thread of the kernel, of a {@link Host}, or of a board's {@link Scheduler}. */
public final class Threads {
    static final int CONTEXT_BYTES =
            ThreadContext.BYTES + (Build.ON_BOARD ? Scheduler.TASK_BYTES : Build.ON_RTOS ? RtosTasks.BYTES : 0);

    /** Guards {@link #users}, and is notified when that falls. */
    private static final Object CENSUS = new Object();

    /** Not final, so that an initialiser that asks for the running thread waits until run time. */
    private static ThreadPatch main = ThreadPatch.makeMain();

    /** The main thread leaves it when it ends. */
    private static final ThreadGroup MAIN_GROUP = ((Thread) (Object) main).getThreadGroup();

    /** The number of a host's thread that has not begun to run. */
    private static final int UNNUMBERED = -1;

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
        long bytes = stackBytes > 0 ? Math.min(stackBytes, Integer.MAX_VALUE / 2) : Stacks.USUAL_BYTES;
        if (!launch(thread, bytes, levelOf(thread))) {
            thread.setState(Thread.State.NEW);
            countUser(thread, -1);
            throw new OutOfMemoryError(
                    "unable to create native thread: possibly out of memory or process/resource limits reached");
        }
    }

    /** Makes a thread that has not been started a real-time one. */
    public static void setRealtimePriority(Thread thread, int priority) {
        ((ThreadPatch) (Object) thread).realtimePriority = priority;
    }

    /** Whether the system has given a thread its real-time priority. */
    public static boolean isGranted(Thread thread) {
        return ((ThreadPatch) (Object) thread).granted;
    }

    /** Tells firmware's scheduler that an ordinary priority has changed. */
    @NoStackCheck
    public static void reconsider(ThreadPatch thread) {
        if (Build.IN_FIRMWARE && Parts.threads()) {
            int level = levelOf(thread);
            Safepoints.takeToken();
            Address context = contextOf(thread);
            if (!context.isZero()) {
                Platform.setLevel(context, level);
            }
            Safepoints.releaseToken();
            Safepoints.poll();
        }
    }

    /** How urgent a thread is. The real-time priorities follow the ordinary ones. */
    static int levelOf(ThreadPatch thread) {
        if (thread.realtimePriority != 0) {
            return Thread.MAX_PRIORITY + thread.realtimePriority;
        }
        return Build.IN_FIRMWARE ? ((Thread) (Object) thread).getPriority() : 0;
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

    /**
     * As on the JVM, what an uncaught exception's handler throws is dropped. But a small board often has no room to
     * print the first one, and a thread must not end there in silence.
     */
    @Inline
    @Uninterruptible
    static void dropSecondException(Throwable second) {
        if (Build.IN_FIRMWARE && second instanceof VirtualMachineError) {
            Platform.complain(second instanceof StackOverflowError ? "\nno stack" : "\nno memory");
            Platform.complain(" to print an uncaught exception\n");
        }
    }

    /** Ends the main thread as others see it, and waits for all that are not daemons. */
    static void awaitUsers() {
        end(main);
        awaitFewerUsers(1);
    }

    /** The same for any thread that C is calling from. Only the main one ends. */
    static void awaitOtherUsers() {
        if (current() == main) {
            awaitUsers();
        } else {
            awaitFewerUsers(current().isDaemon() ? 1 : 2);
        }
    }

    /** Lists a context for the running thread of the host; zero if there is no room. The caller holds the token. */
    @Uninterruptible
    static Address addGuest(boolean isMain) {
        Address context = prepareSpare(Address.of(Stacks.USUAL_BYTES));
        if (!context.isZero()) {
            ThreadContext.set(context, ThreadContext.NEXT, Safepoints.contexts);
            Safepoints.contexts = context;
            if (isMain) {
                ThreadContext.set(context, ThreadContext.THREAD, Address.of(main));
                main.parker.context = context;
            }
        }
        return context;
    }

    /** Makes the {@link Thread} of such a context. */
    static void adoptGuest(String name, ThreadGroup group, boolean isDaemon) {
        ThreadPatch thread = (ThreadPatch) Allocator.newInstance(Thread.class);
        thread.parker = new Parker(thread);
        thread.parker.context = ThreadContext.load(ThreadContext.SELF);
        setCurrent(thread);
        thread.becomeGuest(name, group == null ? MAIN_GROUP : group, isDaemon);
        countUser(thread, 1);
    }

    /** Ends the running thread, which is such a one. */
    @NoStackCheck
    static void retireGuest() {
        try {
            ThreadPatch thread = current();
            if (thread != null) {
                Monitors.exitAll();
                end(thread);
                countUser(thread, thread == main ? 0 : -1);
            }
        } catch (Throwable second) {
            dropSecondException(second);
        }
        leaveList(ThreadContext.load(ThreadContext.SELF));
    }

    @Uninterruptible
    private static void setCurrent(ThreadPatch thread) {
        ThreadContext.store(ThreadContext.THREAD, Address.of(thread));
    }

    @Inline
    private static void awaitFewerUsers(int than) {
        synchronized (CENSUS) {
            while (users >= than) {
                try {
                    CENSUS.wait();
                } catch (InterruptedException ignored) {
                    // The thread has ended, so there is nothing left to interrupt.
                }
            }
        }
    }

    @NoStackCheck
    private static boolean launch(ThreadPatch thread, long stackBytes, int level) {
        Safepoints.takeToken();
        boolean started = spawn(thread, Address.of(stackBytes));
        if (started && level != 0) {
            if (Build.IS_GUEST && !Build.ON_RTOS) {
                awaitNumber(thread.parker.context);
            }
            thread.granted = Platform.setLevel(thread.parker.context, level);
        }
        Safepoints.releaseToken();
        if (Build.ON_BOARD) {
            Safepoints.poll();
        }
        return started;
    }

    @Uninterruptible
    private static void awaitNumber(Address context) {
        Address number = ThreadContext.slot(context, ThreadContext.TID);
        while (number.loadVolatileInt(0) == UNNUMBERED) {
            Platform.await(number, UNNUMBERED, Long.MAX_VALUE);
        }
    }

    @Uninterruptible
    private static boolean spawn(ThreadPatch thread, Address stackBytes) {
        Address context = prepareSpare(stackBytes);
        if (context.isZero()) {
            return false;
        }
        ThreadContext.set(context, ThreadContext.THREAD, Address.of(thread));
        thread.parker.context = context;
        boolean started = Build.IS_GUEST ? Host.spawn(context, stackBytes) : Platform.spawn(context);
        ThreadContext.set(context, ThreadContext.NEXT, started ? Safepoints.contexts : spare);
        if (started) {
            Safepoints.contexts = context;
        } else {
            spare = context;
            Stacks.release(context);
        }
        return started;
    }

    /** Takes a free context, and makes it that of a blocked thread with no frames. Zero if there is no room. */
    @Inline
    @Uninterruptible
    private static Address prepareSpare(Address stackBytes) {
        reap();
        if (spare.isZero()) {
            spare = NativeMemory.allocate(Address.of(CONTEXT_BYTES));
            if (spare.isZero()) {
                return spare;
            }
            ThreadContext.set(spare, ThreadContext.NEXT, Address.zero());
        }
        Address context = spare;
        Address otherSpares = Safepoints.next(context);
        if (!(Build.IS_GUEST ? Stacks.prepareGuest(context, stackBytes) : Stacks.prepare(context, stackBytes))) {
            return Address.zero();
        }
        spare = otherSpares;
        ThreadContext.set(context, ThreadContext.BLOCKED, Address.of(1));
        if (Build.IS_GUEST) {
            ThreadContext.slot(context, ThreadContext.TID).storeInt(0, UNNUMBERED);
        }
        return context;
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

    /** The whole life of a thread, whose context is installed. */
    @NoStackCheck
    static void begin(Address context) {
        Safepoints.unblock();
        try {
            live(current());
        } catch (Throwable second) {
            dropSecondException(second);
        }
        leaveList(context);
    }

    @Inline
    @NoStackCheck
    private static void leaveList(Address context) {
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
                CENSUS.notifyAll();
            }
        }
    }
}
