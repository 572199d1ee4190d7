package cortado.runtime;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/**
 * Priorities decide, and not the order of arrival. A thread that wants a monitor is woken whenever its owner may
 * have changed, so that it either takes the monitor or lends its priority to the new owner.
 */
@Patch
@Uninterruptible
final class ParkingLotOnBoardPatch {
    @Alias private static Parker[] QUEUES;

    private ParkingLotOnBoardPatch() {}

    @Replace
    static void unlock(Object key) {
        ObjectHeader.changeFlags(key, ObjectHeader.LOCKED | ObjectHeader.CONTENDED, 0);
        for (Parker waiter; (waiter = find(QUEUES[queueOf(key)], key, true)) != null; ) {
            remove(waiter);
            waiter.wake();
        }
    }

    @Replace
    static void notify(Object key, boolean all) {
        do {
            Parker chosen = find(QUEUES[queueOf(key)], key, false);
            if (chosen == null) {
                ObjectHeader.changeFlags(key, ObjectHeader.WAITED_ON, 0);
                return;
            }
            for (Parker other = chosen; !all && (other = find(other.next, key, false)) != null; ) {
                chosen = Scheduler.levelOf(other.context) > Scheduler.levelOf(chosen.context) ? other : chosen;
            }
            remove(chosen);
            chosen.thread.setState(Thread.State.BLOCKED);
            chosen.wake();
        } while (all);
    }

    @Alias
    private static native Parker find(Parker from, Object key, boolean waitsForLock);

    @Alias
    private static native void remove(Parker parker);

    @Alias
    private static native int queueOf(Object key);
}
