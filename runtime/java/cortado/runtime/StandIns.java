package cortado.runtime;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** The side table of locks for objects in read-only memory. Each gets a writable object to be locked in its place. */
final class StandIns {
    private static final SpinLock LOCK = new SpinLock();
    private static final StandIns[] CHAINS = new StandIns[64];

    private Object original;
    private StandIns next;

    @NoStackCheck
    private StandIns() {}

    /** The object whose header holds this one's lock. */
    @NoStackCheck
    static Object lockOf(Object object) {
        if ((ObjectHeader.status(object) & ObjectHeader.READ_ONLY) == 0) {
            return object;
        }
        StandIns found = findOrAdd(object, null);
        return found != null ? found : findOrAdd(object, new StandIns());
    }

    @Uninterruptible
    private static StandIns findOrAdd(Object object, StandIns unused) {
        int chain = ObjectHeader.identityHash(object) & CHAINS.length - 1;
        LOCK.lock();
        StandIns found = CHAINS[chain];
        while (found != null && found.original != object) {
            found = found.next;
        }
        if (found == null && unused != null) {
            unused.original = object;
            unused.next = CHAINS[chain];
            found = CHAINS[chain] = unused;
        }
        LOCK.unlock();
        return found;
    }
}
