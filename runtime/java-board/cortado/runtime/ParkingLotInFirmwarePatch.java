package cortado.runtime;

import cortado.annotation.Alias;
import cortado.annotation.Inline;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/**
 * Priorities decide, and not the order of arrival. A thread that wants a monitor is woken whenever its owner may
 * have changed, so that it either takes the monitor or lends its priority to the new owner.
 */
@Patch
@Uninterruptible
final class ParkingLotInFirmwarePatch {
    @Alias private static SpinLock LOCK;
    @Alias private static Parker[] QUEUES;

    private ParkingLotInFirmwarePatch() {}

    @Replace
    static void unlock(Object key) {
        lockQueues();
        ObjectHeader.changeFlags(key, ObjectHeader.LOCKED | ObjectHeader.CONTENDED, 0);
        for (Parker waiter; (waiter = find(QUEUES[queueOf(key)], key, true)) != null; ) {
            remove(waiter);
            waiter.wake();
        }
        if (Build.ON_RTOS) {
            Loans.repay(ThreadContext.load(ThreadContext.SELF));
        }
        unlockQueues();
    }

    /** Wakes every thread that wants a monitor, and leaves it in its queue. */
    static void wakeContenders() {
        lockQueues();
        for (Parker first : QUEUES) {
            for (Parker waiter = first; waiter != null; waiter = waiter.next) {
                if (waiter.waitsForLock) {
                    waiter.wake();
                }
            }
        }
        unlockQueues();
    }

    @Replace
    static void notify(Object key, boolean all) {
        lockQueues();
        do {
            Parker chosen = find(QUEUES[queueOf(key)], key, false);
            if (chosen == null) {
                ObjectHeader.changeFlags(key, ObjectHeader.WAITED_ON, 0);
                break;
            }
            for (Parker other = chosen; !all && (other = find(other.next, key, false)) != null; ) {
                chosen = levelOf(other) > levelOf(chosen) ? other : chosen;
            }
            remove(chosen);
            chosen.thread.setState(Thread.State.BLOCKED);
            chosen.wake();
        } while (all);
        unlockQueues();
    }

    /** On a board, no thread can come between uninterruptible instructions. */
    @Inline
    private static void lockQueues() {
        if (Build.ON_RTOS) {
            LOCK.lock();
        }
    }

    @Inline
    private static void unlockQueues() {
        if (Build.ON_RTOS) {
            LOCK.unlock();
        }
    }

    @Inline
    private static int levelOf(Parker parker) {
        return Build.ON_RTOS ? RtosTasks.levelOf(parker.context) : Scheduler.levelOf(parker.context);
    }

    @Alias
    private static native Parker find(Parker from, Object key, boolean waitsForLock);

    @Alias
    private static native void remove(Parker parker);

    @Alias
    private static native int queueOf(Object key);
}
