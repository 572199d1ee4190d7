package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;
import java.lang.ref.ReferencePatch;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;

/** Weak, soft and phantom references. The collector clears and queues them itself, so they need no thread. */
public final class References {
    private static final long REFERENT = Build.fieldOffset(ReferencePatch.class, "referent");

    /** Guards every queue. */
    private static final SpinLock LOCK = new SpinLock();

    /** The references that marking has found, linked through a field that is not traced. */
    private static Address discovered;

    private References() {}

    /** Adds a reference to its queue, unless it has none or has been added before. */
    @Uninterruptible
    public static boolean enqueue(ReferencePatch reference) {
        LOCK.lock();
        ReferenceQueue<?> queue = reference.queue;
        if (queue != null) {
            reference.queue = null;
            reference.enqueued = true;
            reference.following = queue.head;
            queue.head = reference;
        }
        LOCK.unlock();
        if (Parts.threads() && queue != null && (ObjectHeader.status(queue) & ObjectHeader.WAITED_ON) != 0) {
            ParkingLot.wakeAll(queue);
        }
        return queue != null;
    }

    /** Null if the queue is empty. */
    @Uninterruptible
    public static ReferencePatch poll(ReferenceQueue<?> queue) {
        if (queue.head == null) {
            return null;
        }
        LOCK.lock();
        ReferencePatch reference = queue.head;
        if (reference != null) {
            queue.head = reference.following;
            reference.following = null;
            reference.enqueued = false;
        }
        LOCK.unlock();
        return reference;
    }

    /** @param millis 0 for no limit */
    public static ReferencePatch remove(ReferenceQueue<?> queue, long millis) throws InterruptedException {
        long nanos = millis == 0 ? Long.MAX_VALUE : Parker.timeoutOf(millis);
        Parker self = Threads.current().parker;
        for (long start = System.nanoTime(), waited = 0; ; waited = System.nanoTime() - start) {
            ReferencePatch reference = poll(queue);
            if (reference != null || waited >= nanos) {
                return reference;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            sleepWhileEmpty(self, queue, millis == 0 ? nanos : nanos - waited);
        }
    }

    @Inline
    @Uninterruptible
    static Address referentSlot(Address reference) {
        return reference.plus(Address.of(REFERENT));
    }

    @Uninterruptible
    static boolean isSoft(Address reference) {
        return reference.toObject() instanceof SoftReference;
    }

    @Uninterruptible
    static void discover(Address reference) {
        ((ReferencePatch) reference.toObject()).discoveredBefore = discovered;
        discovered = reference;
    }

    /** Clears and queues those whose referents marking did not reach. Nothing has moved yet. */
    @Uninterruptible
    static void clearDead() {
        while (hasDiscovered()) {
            clearNextIfDead();
        }
    }

    @Uninterruptible
    static boolean hasDiscovered() {
        return !discovered.isZero();
    }

    @Uninterruptible
    static void clearNextIfDead() {
        ReferencePatch reference = (ReferencePatch) discovered.toObject();
        Address slot = referentSlot(discovered);
        if (!Marker.isLive(slot.loadWord(0))) {
            slot.storeWord(0, Address.zero());
            enqueue(reference);
        }
        discovered = reference.discoveredBefore;
    }

    @Uninterruptible
    static void forgetDiscovered() {
        discovered = Address.zero();
    }

    private static void sleepWhileEmpty(Parker self, ReferenceQueue<?> queue, long nanos) {
        if (!Parts.threads()) {
            self.doze(nanos);
            return;
        }
        ParkingLot.join(self, queue);
        if (queue.head == null) {
            self.dozeWhileQueued(nanos);
        }
        ParkingLot.leave(self);
    }
}
