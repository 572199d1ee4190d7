package cortado.runtime;

import static cortado.runtime.Build.GC_STRESS;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Collects the whole heap, and packs what is live at its start, in its order.
 *
 * <p>Marking fills the {@link LiveMap}, from which every object's new address follows. One more
 * pass then updates each live object's references and slides it down, stepping over any {@link Islands}.
 */
@Uninterruptible
final class Compactor extends Tracer {
    static final Compactor INSTANCE = new Compactor();

    /** Whether the new objects may lie apart from the old ones. */
    private static final boolean HAS_GAP = Barrier.ENABLED;

    private static Address destination;

    /** @param keepSoft whether a soft reference keeps its referent */
    void collect(boolean keepSoft) {
        Marker.INSTANCE.markAll(keepSoft);
        if (Build.WITH_C) {
            Islands.dissolve();
            Islands.setAsidePinned();
        }
        if (LargeObjects.ENABLED) {
            LargeObjects.sweep();
        }
        int newStart = LiveMap.granuleAt(Heap.newStart);
        int newEnd = LiveMap.granuleAt(Heap.newTop);
        int oldEnd = HAS_GAP ? LiveMap.granuleAt(Heap.oldEnd) : newEnd;
        int live = LiveMap.summarize(0, oldEnd, 0);
        if (HAS_GAP) {
            // The two ranges may share an entry of the map, which must be summed once.
            LiveMap.summarize(newStart > (oldEnd | 31) ? newStart : (oldEnd | 31) + 1, newEnd, live);
        }

        if (Islands.exist()) {
            Islands.planAround(0, oldEnd);
            Islands.planAround(HAS_GAP ? newStart : newEnd, newEnd);
        }

        destination = Heap.changesSpace() ? Heap.otherSpace : Heap.start;
        visitRoots();
        visitImage();
        for (Address object = LargeObjects.first(); !object.isZero(); object = LargeObjects.next(object)) {
            visitRarely(object);
        }
        Address end = slide(0, oldEnd, destination);
        if (HAS_GAP) {
            end = slide(newStart, newEnd, end);
            LiveMap.clear(newStart, newEnd);
        }
        LiveMap.clear(0, oldEnd);
        if (Barrier.ENABLED) {
            Barrier.rememberedEnd = Barrier.remembered;
            for (Address root = Image.objectRoots; !root.loadWord(0).isZero(); root = root.plus(WORD_BYTES)) {
                Barrier.watch(root.loadWord(0));
            }
        }
        Heap.packed(end);
        if (Build.WITH_C) {
            // The incremental collector has its own way of allocating between objects.
            Islands.absorb(Incremental.ENABLED ? Heap.capacity : Address.zero(), Heap.start.plus(Heap.capacity));
        }
    }

    @Inline
    @Override
    void visit(Address slot) {
        Address offset = slot.loadWord(0).minus(Heap.start);
        if (offset.isBelow(Heap.capacity)) {
            int granule = offset.shiftRight(GRANULE_SHIFT).toInt();
            int before = Islands.exist() ? Islands.destinationOf(granule) : LiveMap.liveBefore(granule);
            slot.storeWord(0, destination.plus(Address.of(before).shiftLeft(GRANULE_SHIFT)));
        }
    }

    private Address slide(int granule, int endGranule, Address to) {
        while ((granule = LiveMap.nextLive(granule, endGranule)) < endGranule) {
            Address object = LiveMap.addressOf(granule);
            Address bytes = ObjectHeader.sizeAt(object);
            if (Build.FOR_SPEED) {
                visitObject(object);
            } else {
                visitRarely(object);
            }
            Barrier.watch(object);
            if (Islands.exist()) {
                to = Islands.skip(to, bytes, object.plus(bytes));
            }
            if (!to.is(object)) {
                Memory.moveObject(to, object, bytes);
            }
            to = to.plus(bytes);
            granule += bytes.shiftRight(GRANULE_SHIFT).toInt();
        }
        return to;
    }
}
