package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.ObjectHeader.LARGE;
import static cortado.runtime.ObjectHeader.STATUS;
import static cortado.runtime.ObjectHeader.WATCHED;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The write barrier of the generational collector, and the old objects that it has seen stored to.
 *
 * <p>The first store into a watched object puts it on the list and ends the watch, until the next collection.
 * A large object stays watched, and marks cards instead.
 */
@Uninterruptible
final class Barrier {
    static final boolean ENABLED = Build.COLLECTOR.equals("generational");

    private static final int STRESS_ENTRIES = 8;

    private static final SpinLock LOCK = new SpinLock();

    /** Whether the list may fill up. Otherwise it has room for every object that holds a reference. */
    private static final boolean IS_BOUNDED = Build.IN_FIRMWARE || Build.GC_STRESS != 0;

    static Address remembered;

    static Address rememberedEnd;

    private static Address rememberedLimit;

    private Barrier() {}

    /** The size of the list. */
    static Address bytesFor(Address heapBytes) {
        if (!ENABLED) {
            return Address.zero();
        }
        if (Build.GC_STRESS != 0) {
            return Address.of(STRESS_ENTRIES * WORD_BYTES);
        }
        return IS_BOUNDED ? LiveMap.bytesFor(heapBytes) : Heap.bytesToListHolders(heapBytes);
    }

    static void place(Address memory, Address bytes) {
        remembered = memory;
        rememberedEnd = memory;
        rememberedLimit = memory.plus(bytes);
    }

    /** Whether the list may lack some objects, so that only a collection of the whole heap is safe. */
    @Inline
    static boolean isFull() {
        return IS_BOUNDED && rememberedEnd.is(rememberedLimit);
    }

    /** What compiled code calls. No safepoint comes between the store and this. */
    @Inline
    static void afterStore(Object object, Address offset) {
        if ((ObjectHeader.status(object) & WATCHED) != 0) {
            remember(object, offset);
        }
    }

    /** With a null object, the offset is the address of a static field. */
    @Inline
    static void afterUncheckedStore(Object object, long offset) {
        if (ENABLED && object != null) {
            afterStore(object, Address.of(offset));
        }
    }

    /** After stores to the bytes of an array from {@code start} on. */
    @Inline
    static void afterCopy(Object array, Address start, Address bytes) {
        if (!ENABLED || (ObjectHeader.status(array) & WATCHED) == 0 || !array.getClass().holdsReferences) {
            return;
        }
        Address offset = start.minus(Address.of(array));
        if (LargeObjects.ENABLED && (ObjectHeader.status(array) & LARGE) != 0) {
            LargeObjects.markCards(Address.of(array), offset, offset.plus(bytes));
        } else {
            remember(array, offset);
        }
    }

    /** Watches an object. Only the collector may call it. */
    @Inline
    static void watch(Address object) {
        if (ENABLED) {
            object.storeInt(STATUS, object.loadInt(STATUS) | WATCHED);
        }
    }

    @Cold
    private static void remember(Object object, Address offset) {
        if (LargeObjects.ENABLED && (ObjectHeader.status(object) & LARGE) != 0) {
            LargeObjects.markCards(Address.of(object), offset, offset.plus(WORD_BYTES));
        } else if ((ObjectHeader.changeFlags(object, WATCHED, 0) & WATCHED) != 0) {
            LOCK.lock();
            if (!isFull()) {
                rememberedEnd.storeWord(0, Address.of(object));
                rememberedEnd = rememberedEnd.plus(WORD_BYTES);
            }
            LOCK.unlock();
        }
    }
}
