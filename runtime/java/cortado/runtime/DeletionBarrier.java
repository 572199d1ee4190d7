package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Incremental.CLEARING_REFERENCES;
import static cortado.runtime.Incremental.ENABLED;
import static cortado.runtime.Incremental.MARKING;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;
import java.lang.ref.ReferencePatch;

/**
 * The barriers of the incremental collector. While it marks, each reference that is overwritten, and each referent that
 * is read, joins the {@link Greys}. No safepoint may come between a barrier and its access.
 *
 * <p>Threads and interrupt handlers share only the greys and the phase with the collector, and one lock guards both.
 */
@Uninterruptible
public final class DeletionBarrier {
    private static final SpinLock LOCK = new SpinLock();

    private DeletionBarrier() {}

    /** Before a read of the referent, which might otherwise bring back an object that the snapshot does not hold. */
    @Inline
    public static void beforeWeakLoad(ReferencePatch reference) {
        if (ENABLED) {
            if (Incremental.phase() >= CLEARING_REFERENCES) {
                keepOrClear(reference);
            }
            Fences.acquire();
        }
    }

    /** What compiled code calls. */
    @Inline
    static void beforeStore(Address slot) {
        if (Incremental.phase() >= MARKING) {
            shadeAt(slot);
        }
    }

    /** With a null object, the offset is the address of a static field. */
    @Inline
    static void beforeUncheckedStore(Object object, long offset) {
        if (ENABLED) {
            beforeStore(Address.of(object).plus(Address.of(offset)));
        }
    }

    /** Before stores to the bytes of an array from {@code start} on. */
    @Inline
    static void beforeCopy(Object array, Address start, Address bytes) {
        if (ENABLED && Incremental.phase() >= MARKING && array.getClass().holdsReferences) {
            for (Address end = start.plus(bytes); start.isBelow(end); start = start.plus(WORD_BYTES)) {
                shadeAt(start);
            }
        }
    }

    /** Sees to it that an object will be marked. Tells whether it is one of the heap that is not yet. */
    @Inline
    static boolean shade(Address object) {
        if (Marker.isLive(object)) {
            return false;
        }
        LOCK.lock();
        if (Incremental.phase() >= MARKING) {
            Greys.add(LiveMap.granuleAt(object));
        }
        LOCK.unlock();
        return true;
    }

    /** The first granule of a grey object. With none left, marking is over, and it gives -1. */
    @Inline
    static int nextGreyOrEndMarking() {
        int granule = -1;
        LOCK.lock();
        if (Greys.isEmpty()) {
            Incremental.enter(CLEARING_REFERENCES);
        } else {
            granule = Greys.remove();
        }
        LOCK.unlock();
        return granule;
    }

    /** The sweep erases the marks, so it must wait for any thread that is judging a referent by them. */
    static void endClearing() {
        LOCK.lock();
        Incremental.enter(Incremental.SWEEPING);
        LOCK.unlock();
    }

    @Cold
    static void shadeAt(Address slot) {
        shade(slot.loadWord(0));
    }

    /** Once marking is over, it is too late to keep a referent. The reader then clears it ahead of the collector. */
    @Cold
    private static void keepOrClear(ReferencePatch reference) {
        Address slot = References.referentSlot(Address.of(reference));
        shadeAt(slot);
        LOCK.lock();
        boolean isDead = Incremental.phase() == CLEARING_REFERENCES && !Marker.isLive(slot.loadWord(0));
        LOCK.unlock();
        if (isDead) {
            slot.storeWord(0, Address.zero());
            References.enqueue(reference);
        }
    }
}
