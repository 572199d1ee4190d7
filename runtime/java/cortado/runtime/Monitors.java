package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.ObjectHeader.CONTENDED;
import static cortado.runtime.ObjectHeader.LOCKED;
import static cortado.runtime.ObjectHeader.READ_ONLY;
import static cortado.runtime.ObjectHeader.STATUS;
import static cortado.runtime.ObjectHeader.WAITED_ON;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Monitors. A lock is one flag in the object's header, and its owner is the thread that has the object on
 * its stack of held monitors. Threads that must wait go to the {@link ParkingLot}.
 *
 * <pre>
 * an entry of that stack   | object | how many more times it has been entered |
 * </pre>
 *
 * With one thread no flag is set, and if the program cannot tell what it holds, there is no stack either.
 * Nothing here has a stack check, because javac's handlers retry an exit that throws.
 */
public final class Monitors {
    static final int ENTRY_BYTES = 2 * WORD_BYTES;

    private static final int DEPTH = WORD_BYTES;
    private static final int SPINS_BEFORE_SLEEP = Build.IN_FIRMWARE ? 0 : 200;

    private Monitors() {}

    @Needs("lock-owners")
    public static boolean isHeld(Object object) {
        return !entryOf(object).isZero();
    }

    /** {@link Object#wait}. */
    public static void await(Object object, long millis) throws InterruptedException {
        long nanos = millis == 0 ? Long.MAX_VALUE : Parker.timeoutOf(millis);
        requireHeld(object);
        boolean notified = !Threads.current().interrupted && sleepUnlocked(object, nanos);
        if (!notified && Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /** {@link Object#notify} or {@link Object#notifyAll}. */
    public static void wake(Object object, boolean all) {
        requireHeld(object);
        if (Parts.threads()) {
            Object lock = StandIns.lockOf(object);
            if ((ObjectHeader.status(lock) & WAITED_ON) != 0) {
                ParkingLot.notify(lock, all);
            }
        }
    }

    /** The object is not null. */
    @NoStackCheck
    public static void enter(Object object) {
        if ((Parts.threads() || Parts.lockOwners()) && !tryEnter(object)) {
            enterSlowly(object);
        }
    }

    @NoStackCheck
    static void exit(Object object) {
        if ((Parts.threads() || Parts.lockOwners()) && !tryExit(object)) {
            exitSlowly(object);
        }
    }

    /** The application's {@code monitorexit}, which may name a monitor that it does not hold. */
    @Needs("lock-owners")
    @NoStackCheck
    public static void exitChecked(Object object) {
        exit(object);
    }

    /** Releases those that C has entered, when its thread ends. */
    static void exitAll() {
        while (ThreadContext.load(ThreadContext.LOCKS).isBelow(ThreadContext.load(ThreadContext.LOCKS_TOP))) {
            exit(ThreadContext.load(ThreadContext.LOCKS_TOP).loadWord(-ENTRY_BYTES).toObject());
        }
    }

    @Inline
    @Uninterruptible
    private static boolean tryEnter(Object object) {
        if (ThreadContext.load(ThreadContext.LOCKS_TOP).is(ThreadContext.load(ThreadContext.LOCKS_END))
                || Parts.threads() && !tryLock(object)) {
            return false;
        }
        push(object);
        return true;
    }

    @Inline
    @Uninterruptible
    private static boolean tryExit(Object object) {
        Address entry = ThreadContext.load(ThreadContext.LOCKS_TOP).minus(ENTRY_BYTES);
        if (entry.isBelow(ThreadContext.load(ThreadContext.LOCKS))
                || !entry.loadWord(0).is(Address.of(object))
                || Parts.threads() && (entry.loadInt(DEPTH) != 0 || !tryUnlock(object))) {
            return false;
        }
        ThreadContext.store(ThreadContext.LOCKS_TOP, entry);
        return true;
    }

    @Cold
    @NoStackCheck
    private static void enterSlowly(Object object) {
        Address entry = entryOf(object);
        if (Parts.threads() && !entry.isZero()) {
            entry.storeInt(DEPTH, entry.loadInt(DEPTH) + 1);
        } else if (ThreadContext.load(ThreadContext.LOCKS_TOP).is(ThreadContext.load(ThreadContext.LOCKS_END))) {
            throw new StackOverflowError();
        } else if (Parts.threads()) {
            lock(object, StandIns.lockOf(object));
            push(object);
        }
    }

    @Cold
    @NoStackCheck
    private static void exitSlowly(Object object) {
        Address entry = entryOf(object);
        if (entry.isZero()) {
            throw notOwner();
        }
        if (entry.loadInt(DEPTH) != 0) {
            entry.storeInt(DEPTH, entry.loadInt(DEPTH) - 1);
            return;
        }
        Address last = ThreadContext.load(ThreadContext.LOCKS_TOP).minus(ENTRY_BYTES);
        entry.storeWord(0, last.loadWord(0));
        entry.storeInt(DEPTH, last.loadInt(DEPTH));
        ThreadContext.store(ThreadContext.LOCKS_TOP, last);
        if (Parts.threads()) {
            unlock(StandIns.lockOf(object));
            if (Build.ON_BOARD) {
                // A more urgent thread may have been waiting.
                Safepoints.poll();
            }
        }
    }

    /** Tells whether a notification ended the sleep. The entry stays, since no other thread reads it. */
    @NoStackCheck
    private static boolean sleepUnlocked(Object object, long nanos) {
        Parker self = Threads.current().parker;
        if (!Parts.threads()) {
            self.doze(nanos);
            return false;
        }
        Object lock = StandIns.lockOf(object);
        ParkingLot.join(self, lock);
        self.released = Build.IN_FIRMWARE ? object : null;
        unlock(lock);
        self.dozeWhileQueued(nanos);
        boolean notified = !ParkingLot.leave(self);
        lock(object, lock);
        self.released = null;
        return notified;
    }

    @NoStackCheck
    private static void lock(Object object, Object lock) {
        for (int spins = 0; !tryLock(lock); spins++) {
            Parker self = Threads.current().parker;
            if (spins >= SPINS_BEFORE_SLEEP && ParkingLot.joinIfLocked(self, lock)) {
                self.thread.setState(Thread.State.BLOCKED);
                if (Build.ON_BOARD) {
                    Scheduler.lendPriority(ownerOf(object));
                }
                while (self.key != null) {
                    self.doze(Build.ON_RTOS ? Loans.lendToOwner(self, object) : Long.MAX_VALUE);
                }
                if (Build.ON_BOARD) {
                    Scheduler.lendPriority(Address.zero());
                }
                self.thread.setState(Thread.State.RUNNABLE);
            }
            Fences.acquire();
        }
    }

    @Uninterruptible
    private static void unlock(Object lock) {
        if (!tryUnlock(lock)) {
            ParkingLot.unlock(lock);
        }
    }

    @Inline
    @Uninterruptible
    private static boolean tryLock(Object lock) {
        Address word = Address.of(lock).plus(STATUS);
        int status = word.loadInt(0);
        return (status & (LOCKED | READ_ONLY)) == 0 && Atomics.replace(word, status, status | LOCKED);
    }

    @Inline
    @Uninterruptible
    private static boolean tryUnlock(Object lock) {
        Address word = Address.of(lock).plus(STATUS);
        int status = word.loadInt(0);
        return (status & (CONTENDED | READ_ONLY)) == 0 && Atomics.replace(word, status, status & ~LOCKED);
    }

    @Inline
    @Uninterruptible
    private static void push(Object object) {
        Address entry = ThreadContext.load(ThreadContext.LOCKS_TOP);
        entry.storeWord(0, Address.of(object));
        entry.storeInt(DEPTH, 0);
        ThreadContext.store(ThreadContext.LOCKS_TOP, entry.plus(ENTRY_BYTES));
    }

    /** Zero if the running thread does not hold the monitor. */
    @Uninterruptible
    private static Address entryOf(Object object) {
        return entryOf(object, ThreadContext.load(ThreadContext.SELF));
    }

    @Uninterruptible
    private static Address entryOf(Object object, Address context) {
        for (Address entry = ThreadContext.get(context, ThreadContext.LOCKS_TOP);
                ThreadContext.get(context, ThreadContext.LOCKS).isBelow(entry); ) {
            entry = entry.minus(ENTRY_BYTES);
            if (entry.loadWord(0).is(Address.of(object))) {
                return entry;
            }
        }
        return Address.zero();
    }

    /** The context of a monitor's owner; zero if that is just taking or releasing it. No thread may start or end. */
    @Uninterruptible
    static Address ownerOf(Object object) {
        Address context = Safepoints.contexts;
        while (!context.isZero()) {
            ThreadPatch thread = (ThreadPatch) ThreadContext.get(context, ThreadContext.THREAD).toObject();
            if (!entryOf(object, context).isZero() && thread.parker.released != object) {
                break;
            }
            context = Safepoints.next(context);
        }
        return context;
    }

    private static void requireHeld(Object object) {
        if (!isHeld(object)) {
            throw notOwner();
        }
    }

    @Cold
    private static RuntimeException notOwner() {
        return new IllegalMonitorStateException("current thread is not owner");
    }
}
