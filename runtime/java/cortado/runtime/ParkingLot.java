package cortado.runtime;

import static cortado.runtime.ObjectHeader.CONTENDED;
import static cortado.runtime.ObjectHeader.LOCKED;
import static cortado.runtime.ObjectHeader.WAITED_ON;

import cortado.annotation.Uninterruptible;

/**
 * The threads that sleep on objects, in the order that they came. This is all that an inflated lock is:
 * a flag in the object's header says that there may be some, and they are found by its identity hash.
 */
@Uninterruptible
final class ParkingLot {
    private static final SpinLock LOCK = new SpinLock();
    private static final Parker[] QUEUES = new Parker[64];

    private ParkingLot() {}

    /** Queues for an object's lock, unless it has become free. */
    static boolean joinIfLocked(Parker self, Object key) {
        LOCK.lock();
        // Once the flag is set, whoever unlocks must come through here.
        boolean locked = (ObjectHeader.changeFlags(key, 0, CONTENDED) & LOCKED) != 0;
        if (locked) {
            append(self, key, true);
        }
        LOCK.unlock();
        return locked;
    }

    /** Queues for a notification. */
    static void join(Parker self, Object key) {
        LOCK.lock();
        ObjectHeader.changeFlags(key, 0, WAITED_ON);
        append(self, key, false);
        LOCK.unlock();
    }

    /** Leaves its queue, if it is in one. Tells whether it was still waiting for a notification. */
    static boolean leave(Parker self) {
        LOCK.lock();
        boolean waiting = self.key != null && !self.waitsForLock;
        if (self.key != null) {
            remove(self);
        }
        LOCK.unlock();
        return waiting;
    }

    /** Unlocks an object, and wakes the first thread that wants it. */
    static void unlock(Object key) {
        LOCK.lock();
        Parker first = find(QUEUES[queueOf(key)], key, true);
        boolean more = first != null && find(first.next, key, true) != null;
        if (first != null) {
            remove(first);
        }
        ObjectHeader.changeFlags(key, more ? LOCKED : LOCKED | CONTENDED, 0);
        LOCK.unlock();
        if (first != null) {
            first.wake();
        }
    }

    /** Makes one or all of an object's waiters want its lock, which the caller holds. They sleep on until it is free. */
    static void notify(Object key, boolean all) {
        LOCK.lock();
        Parker waiter = find(QUEUES[queueOf(key)], key, false);
        for (boolean more = true; waiter != null && more; more = all) {
            waiter.waitsForLock = true;
            waiter.thread.setState(Thread.State.BLOCKED);
            ObjectHeader.changeFlags(key, 0, CONTENDED);
            waiter = find(waiter.next, key, false);
        }
        ObjectHeader.changeFlags(key, waiter == null ? WAITED_ON : 0, 0);
        LOCK.unlock();
    }

    /** Wakes all that wait on an object whose lock plays no part. */
    static void wakeAll(Object key) {
        LOCK.lock();
        for (Parker waiter; (waiter = find(QUEUES[queueOf(key)], key, false)) != null; ) {
            remove(waiter);
            waiter.wake();
        }
        LOCK.unlock();
    }

    private static Parker find(Parker from, Object key, boolean waitsForLock) {
        while (from != null && (from.key != key || from.waitsForLock != waitsForLock)) {
            from = from.next;
        }
        return from;
    }

    private static void append(Parker parker, Object key, boolean waitsForLock) {
        parker.key = key;
        parker.waitsForLock = waitsForLock;
        relink(queueOf(key), null, parker);
    }

    private static void remove(Parker parker) {
        relink(queueOf(parker.key), parker, parker.next);
        parker.next = null;
        parker.key = null;
    }

    /** Changes the link that leads to {@code old}. */
    private static void relink(int queue, Parker old, Parker replacement) {
        Parker before = QUEUES[queue];
        if (before == old) {
            QUEUES[queue] = replacement;
            return;
        }
        while (before.next != old) {
            before = before.next;
        }
        before.next = replacement;
    }

    private static int queueOf(Object key) {
        return ObjectHeader.identityHash(key) & QUEUES.length - 1;
    }
}
