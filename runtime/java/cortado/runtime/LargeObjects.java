package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Objects that are never copied. Each has pages of its own, which go back to the system when it dies.
 *
 * <pre>
 * | ... card 1 | card 0 | next | size | marked, dirty | object ...
 * </pre>
 *
 * A card is a byte that is set if a reference has been stored in its 512 bytes since the last collection.
 */
@Uninterruptible
final class LargeObjects {
    /** Without virtual memory, or with a collector that copies nothing, all objects are in the heap. */
    static final boolean ENABLED = !Build.IN_FIRMWARE && !Incremental.ENABLED;

    static final int LEAST_BYTES = 256 << 10;

    private static final int CARD_SHIFT = 9;
    private static final int CARD_BYTES = 1 << CARD_SHIFT;

    // From the object's address.
    private static final int MARKED = -4;
    private static final int DIRTY = -8;
    private static final int SIZE = -16;
    private static final int NEXT = -24;
    private static final int CARDS = NEXT - 1;

    // What DIRTY holds. The compiler leaves out the barrier for an object that is new, so one starts as all dirty.
    private static final int CLEAN = 0;
    private static final int SOME = 1;
    private static final int ALL = 2;

    private static Address first;

    /** The sum of their sizes. */
    static Address bytes;

    private LargeObjects() {}

    /** Zero if the system has no room. */
    static Address allocate(Address size) {
        Address memory = Platform.reserve(prefix(size).plus(size));
        if (memory.isZero()) {
            return memory;
        }
        Address object = memory.plus(prefix(size));
        object.storeWord(NEXT, first);
        object.storeWord(SIZE, size);
        object.storeInt(DIRTY, ALL);
        object.storeInt(ObjectHeader.STATUS, ObjectHeader.LARGE | ObjectHeader.WATCHED);
        first = object;
        bytes = bytes.plus(size);
        return object;
    }

    @Inline
    static Address first() {
        return ENABLED ? first : Address.zero();
    }

    @Inline
    static Address next(Address object) {
        return object.loadWord(NEXT);
    }

    /** The address may be null. */
    @Inline
    static boolean isLarge(Address object) {
        return ENABLED && !object.isZero() && (object.loadInt(ObjectHeader.STATUS) & ObjectHeader.LARGE) != 0;
    }

    static boolean isMarked(Address object) {
        return object.loadInt(MARKED) != 0;
    }

    /** Tells whether it was unmarked. */
    static boolean mark(Address object) {
        boolean unmarked = !isMarked(object);
        object.storeInt(MARKED, 1);
        return unmarked;
    }

    /** Frees those that are not marked, and unmarks the rest. */
    static void sweep() {
        Address object = first;
        for (first = Address.zero(); !object.isZero(); ) {
            Address next = next(object);
            Address size = object.loadWord(SIZE);
            if (isMarked(object)) {
                object.storeInt(MARKED, 0);
                object.storeWord(NEXT, first);
                first = object;
            } else {
                bytes = bytes.minus(size);
                Platform.release(object.minus(prefix(size)), prefix(size).plus(size));
            }
            object = next;
        }
    }

    /** Notes stores between two offsets. */
    static void markCards(Address object, Address from, Address to) {
        for (from = from.and(-CARD_BYTES); from.isBelow(to); from = from.plus(CARD_BYTES)) {
            card(object, from).storeByte(0, (byte) 1);
        }
        if (object.loadInt(DIRTY) == CLEAN) {
            object.storeInt(DIRTY, SOME);
        }
    }

    static boolean isDirty(Address object, Address offset) {
        return object.loadInt(DIRTY) == ALL || card(object, offset).loadByte(0) != 0;
    }

    /** Visits what has been stored to, and makes it clean. */
    static void visitCards(Tracer tracer) {
        for (Address object = first; !object.isZero(); object = next(object)) {
            Class<?> type = ObjectHeader.classAt(object);
            if (object.loadInt(DIRTY) == CLEAN || !type.holdsReferences) {
                continue;
            }
            if (type.elementShift < 0) {
                tracer.visitRarely(object);
            } else {
                visitDirtyElements(tracer, object, object.plus(type.baseBytes));
            }
            object.storeInt(DIRTY, CLEAN);
        }
    }

    private static void visitDirtyElements(Tracer tracer, Address array, Address elements) {
        Address size = array.loadWord(SIZE);
        for (Address offset = Address.zero(); offset.isBelow(size); offset = offset.plus(CARD_BYTES)) {
            if (isDirty(array, offset)) {
                card(array, offset).storeByte(0, (byte) 0);
                Address end = array.plus(Memory.least(offset.plus(CARD_BYTES), size));
                tracer.visitWords(Memory.most(array.plus(offset), elements), end, WORD_BYTES);
            }
        }
    }

    @Inline
    private static Address card(Address object, Address offset) {
        return object.plus(CARDS).minus(offset.shiftRight(CARD_SHIFT));
    }

    /** What comes before an object of this size, rounded up to a cache line. */
    private static Address prefix(Address size) {
        return size.shiftRight(CARD_SHIFT).plus(63 - CARDS).and(-64);
    }
}
