package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Marks what the static fields, the image and the {@link Greys} lead to, a few references at a time.
 *
 * <p>An object is marked when its scan begins. One that is longer than a buffer has only its first granule marked,
 * and is noted as a span, so that neither marking nor sweeping it takes time in proportion to its size.
 */
@Uninterruptible
final class IncrementalMarker extends Tracer {
    static final IncrementalMarker INSTANCE = new IncrementalMarker();

    private static final int SLICE_BYTES = 8 * WORD_BYTES;

    /** What is left of the static fields, or of the array in hand. */
    private static Address slots;

    private static Address slotsEnd;

    /** A place in {@link Image#objectRoots}. */
    private static Address nextRoot;

    /** Whether the roots in modules, or in loaded classes, are yet to be visited. */
    private static boolean lacksLateRoots;

    static void begin() {
        lacksLateRoots = Parts.modules() || Build.LOADS_CLASSES;
        slots = Image.staticRoots;
        slotsEnd = slots.plus(Image.staticRootCount * WORD_BYTES);
        nextRoot = Image.objectRoots;
    }

    /** Keeps an object or a buffer from this cycle's sweep. */
    @Inline
    static void mark(int granule, int count) {
        if (count > IncrementalAllocator.BUFFER_GRANULES) {
            Holes.flipSpan(granule);
            count = 1;
        }
        LiveMap.mark(granule, count);
    }

    /** Tells whether marking has ended. */
    boolean advance() {
        do {
            if (slots.isBelow(slotsEnd)) {
                Address end = slots.plus(Memory.least(slotsEnd.minus(slots), Address.of(SLICE_BYTES)));
                visitWords(slots, end, WORD_BYTES);
                slots = end;
            } else if (!nextRoot.loadWord(0).isZero()) {
                scan(nextRoot.loadWord(0));
                nextRoot = nextRoot.plus(WORD_BYTES);
            } else if (Parts.modules() && lacksLateRoots) {
                lacksLateRoots = false;
                Images.visitRoots(this);
            } else if (Build.LOADS_CLASSES && lacksLateRoots) {
                lacksLateRoots = false;
                LoadedMirrors.visitRoots(this);
            } else {
                int granule = DeletionBarrier.nextGreyOrEndMarking();
                if (granule < 0) {
                    return true;
                }
                if (!LiveMap.isMarked(granule)) {
                    Address object = LiveMap.addressOf(granule);
                    mark(granule, ObjectHeader.sizeAt(object).shiftRight(GRANULE_SHIFT).toInt());
                    scan(object);
                }
            }
        } while (Pacer.goesOn());
        return false;
    }

    @Inline
    @Override
    void visit(Address slot) {
        Pacer.spend(DeletionBarrier.shade(slot.loadWord(0)) ? Pacer.SLOT + Pacer.GREY : Pacer.SLOT);
    }

    @Override
    void visitReferent(Address reference) {
        if (References.isSoft(reference)) {
            visit(References.referentSlot(reference));
        } else {
            References.discover(reference);
        }
    }

    private void scan(Address object) {
        Pacer.spend(Pacer.OBJECT);
        Class<?> type = ObjectHeader.classAt(object);
        if (type.holdsReferences && type.elementShift >= 0) {
            slots = object.plus(type.baseBytes);
            slotsEnd = slots.plus(Address.of(object.loadInt(ObjectHeader.LENGTH)).shiftLeft(type.elementShift));
        } else {
            visitObject(object);
        }
    }
}
