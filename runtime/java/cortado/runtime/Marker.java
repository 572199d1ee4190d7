package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Finds the live objects of the whole heap, and notes them in the {@link LiveMap}. */
@Uninterruptible
final class Marker extends Tracer {
    static final Marker INSTANCE = new Marker();

    /** A plain stack is faster than the {@link Greys} and can hold large objects, but needs address space to spare. */
    private static final boolean HAS_STACK = LargeObjects.ENABLED;

    /** Marked objects whose references are not yet marked. It has room for all that the heap can hold. */
    private static Address stack;

    private static Address top;
    private static boolean keepsSoft;

    /** The memory that marking needs besides the map. */
    static Address bytesFor(Address heapBytes) {
        return HAS_STACK ? Heap.bytesToListHolders(heapBytes) : Greys.bytesFor(heapBytes);
    }

    static void place(Address memory) {
        if (HAS_STACK) {
            stack = memory;
        } else {
            Greys.place(memory);
        }
    }

    /** @param keepSoft whether a soft reference keeps its referent */
    void markAll(boolean keepSoft) {
        keepsSoft = keepSoft;
        if (HAS_STACK) {
            top = stack;
        }
        if (Parts.modules()) {
            Unloading.begin();
        } else if (Build.LOADS_CLASSES) {
            LoadedMirrors.beginSifting();
        }
        visitRoots();
        visitImage();
        do {
            while (HAS_STACK && stack.isBelow(top)) {
                top = top.minus(WORD_BYTES);
                visitObject(top.loadWord(0));
            }
            while (!HAS_STACK && !Greys.isEmpty()) {
                visitRarely(LiveMap.addressOf(Greys.remove()));
            }
        } while (Parts.modules() && Unloading.visitReached(this)
                || Build.LOADS_CLASSES && LoadedMirrors.visitReached(this));
        if (Parts.references()) {
            References.clearDead();
        }
        if (Parts.modules()) {
            Unloading.finish();
        } else if (Build.LOADS_CLASSES) {
            LoadedMirrors.finishSifting();
        }
    }

    /** Whether an object survives, once marking is over. */
    @Inline
    static boolean isLive(Address object) {
        Address offset = object.minus(Heap.start);
        if (offset.isBelow(Heap.capacity)) {
            return LiveMap.isMarked(offset.shiftRight(GRANULE_SHIFT).toInt());
        }
        if (Parts.modules() && Unloading.isSifting && Unloading.goesWithModule(object)) {
            return false;
        }
        if (Build.LOADS_CLASSES && LoadedMirrors.isSifting && LoadedMirrors.isUnreached(object)) {
            return false;
        }
        return !LargeObjects.isLarge(object) || LargeObjects.isMarked(object);
    }

    @Inline
    @Override
    void visit(Address slot) {
        Address object = slot.loadWord(0);
        if (Parts.modules() && Unloading.isSifting) {
            Unloading.noteObject(object);
        } else if (Build.LOADS_CLASSES && LoadedMirrors.isSifting) {
            LoadedMirrors.note(object);
        }
        Address offset = object.minus(Heap.start);
        if (offset.isBelow(Heap.capacity)) {
            int granule = offset.shiftRight(GRANULE_SHIFT).toInt();
            if (LiveMap.isMarked(granule)) {
                return;
            }
            LiveMap.mark(granule, ObjectHeader.sizeAt(object).shiftRight(GRANULE_SHIFT).toInt());
            if (!HAS_STACK) {
                Greys.add(granule);
            }
        } else if (!LargeObjects.isLarge(object) || !LargeObjects.mark(object)) {
            return;
        }
        if (HAS_STACK && ObjectHeader.classAt(object).holdsReferences) {
            top.storeWord(0, object);
            top = top.plus(WORD_BYTES);
        }
    }

    @Override
    void visitReferent(Address reference) {
        if (keepsSoft && References.isSoft(reference)) {
            visit(References.referentSlot(reference));
        } else {
            References.discover(reference);
        }
    }
}
