package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.EntryOf;
import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Finds the context of a thread that comes from C. A thread of the {@link Host} is given one at its first call, and in a
 * library the first call of all starts the runtime. Most of this runs outside Java, with no context installed.
 */
public final class Attachments {
    private static final int MOST_SEARCHES = 100_000;

    private static boolean started = !Build.IS_LIBRARY;

    private Attachments() {}

    /** The running thread's context; zero if it is not attached. */
    @Inline
    @Uninterruptible
    public static Address find() {
        if (Build.ON_BOARD && Traps.isHandling()) {
            Platform.fatal("C has called Java from an interrupt handler\n");
        }
        return Build.IS_GUEST ? Host.context() : Parts.threads() ? findByStack() : Safepoints.contexts;
    }

    /** The same, after attaching the thread if need be. */
    @Inline
    @Uninterruptible
    public static Address require() {
        Address context = find();
        return context.isZero() ? attach() : context;
    }

    /** Ends the running thread as Java sees it. It cannot, and gives false, while the thread has Java frames. */
    @Uninterruptible
    public static boolean detach() {
        Address context = find();
        if (context.isZero()) {
            return true;
        }
        if (!Build.IS_GUEST || !ThreadContext.get(context, ThreadContext.ANCHOR).isZero()) {
            return false;
        }
        enterToRetire();
        release(context);
        return true;
    }

    /**
     * Gives the running thread its {@link Thread}, unless it has one.
     *
     * @param name null for the next of the usual names
     * @param group null for the main one
     */
    @Inline
    public static void introduce(String name, ThreadGroup group, boolean isDaemon) {
        if (Build.IS_GUEST && ThreadContext.load(ThreadContext.THREAD).isZero()) {
            Threads.adoptGuest(name, group, isDaemon);
        }
    }

    /** The whole life of a thread that the host has started for Java. */
    @Uninterruptible
    static void run(Address context) {
        occupy(context);
        Platform.wake(ThreadContext.slot(context, ThreadContext.TID), 1);
        enterToRun(context);
        release(context);
    }

    @Cold
    @Uninterruptible
    private static Address attach() {
        if (!Build.IS_GUEST) {
            Platform.fatal("C has called Java from a stack or a thread that Java did not make\n");
        }
        return attachGuest();
    }

    @Needs("threads")
    @Uninterruptible
    private static Address attachGuest() {
        if (!Build.IS_LIBRARY && Safepoints.contexts.isZero()) {
            Platform.fatal("C has called Java before main, as from a constructor\n");
        }
        Safepoints.takeTokenFromOutside();
        boolean isFirst = !started;
        if (isFirst) {
            started = true;
            Host.initialize();
            Heap.initialize();
        }
        Address context = Threads.addGuest(isFirst);
        if (context.isZero()) {
            Platform.fatal("no memory to attach a thread\n");
        }
        occupy(context);
        Safepoints.releaseToken();
        return context;
    }

    @Uninterruptible
    private static void occupy(Address context) {
        Host.setContext(context);
        Host.describeStack(context);
        if (Build.IS_X86) {
            // Entries read through the segment before they set it.
            ThreadContext.install(context);
        }
        ThreadContext.slot(context, ThreadContext.TID).storeVolatileInt(0, Host.threadNumber());
    }

    /** Lets another thread have the context. */
    @Uninterruptible
    private static void release(Address context) {
        Host.setContext(Address.zero());
        Fences.release();
        ThreadContext.slot(context, ThreadContext.TID).storeVolatileInt(0, 0);
    }

    /** With no C library there is no thread-local storage. The list can change meanwhile, so a search may miss. */
    @Uninterruptible
    private static Address findByStack() {
        Address here = Address.onStack(8);
        for (int tries = 0; tries < MOST_SEARCHES; tries++) {
            Fences.acquire();
            for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
                if (Stacks.holds(context, here)) {
                    return context;
                }
            }
            if (!Build.ON_BOARD) {
                Platform.standAside();
            }
        }
        return Address.zero();
    }

    @EntryOf("live")
    @Uninterruptible
    private static native void enterToRun(Address context);

    @NoStackCheck
    private static void live(Address context) {
        Threads.begin(context);
    }

    @EntryOf("retire")
    @Uninterruptible
    private static native void enterToRetire();

    @NoStackCheck
    private static void retire() {
        Threads.retireGuest();
    }
}
