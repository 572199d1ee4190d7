package cortado.runtime;

import static cortado.runtime.Build.GC_STRESS;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Uninterruptible;

/**
 * New objects go in a nursery at the far end of the heap, and those that survive one collection become old.
 * The whole heap is compacted when the old objects have doubled.
 */
@Uninterruptible
final class Generational extends Collector {
    /** The nursery starts small enough for a cache, and doubles while more than a 16th of it survives. */
    private static final int LEAST_NURSERY = 2 << 20;

    private static final int MOST_NURSERY = WORD_BYTES << 22;
    private static final int LEAST_GROWTH = 16 << 20;

    /** Under stress, one collection in this many is of the whole heap. */
    private static final int STRESS_PERIOD = 8;

    private int nurseryBytes = LEAST_NURSERY;
    private boolean wasWhole = true;
    private int count;

    @Override
    int collect(int effort) {
        Address newBytes = Heap.newTop.minus(Heap.newStart);
        if (Islands.exist()) {
            Islands.absorb(newBytes, Heap.newStart);
        }
        Address before = Heap.oldEnd;
        wasWhole = effort != ROUTINE
                || Heap.isPastThreshold()
                || Barrier.isFull()
                || Islands.areMany()
                || Heap.newStart.minus(before).isBelow(newBytes)
                || GC_STRESS != 0 && ++count % STRESS_PERIOD == 0;
        if (wasWhole) {
            Compactor.INSTANCE.collect(effort < DESPERATE);
            return effort == ROUTINE ? WHOLE : effort;
        }
        Scavenger.INSTANCE.collect();
        if (nurseryBytes < MOST_NURSERY && Address.of(nurseryBytes >> 4).isBelow(Heap.oldEnd.minus(before))) {
            nurseryBytes *= 2;
        }
        return ROUTINE;
    }

    @Override
    void arrange(Address room, Address wanted) {
        Address half = room.shiftRight(1);
        if (wasWhole) {
            Address live = Heap.oldBytes();
            Heap.setThreshold(Memory.least(half, Memory.most(live, Address.of(LEAST_GROWTH))).plus(wanted));
            // A 16th of the halved nursery. With more alive it would double again, and fault its pages back in.
            if (nurseryBytes > LEAST_NURSERY && live.isBelow(Address.of(nurseryBytes >> 5))) {
                nurseryBytes /= 2;
            }
        }
        // The other half is for the survivors. Without it, the next collection is of the whole heap.
        Address nursery = LargeObjects.ENABLED ? Address.of(nurseryBytes) : Memory.most(Address.of(nurseryBytes), wanted);
        if (Islands.exist()) {
            nursery = nursery.plus(Islands.allowanceFor(wanted));
        }
        Address bytes = half.isBelow(wanted) ? room : Memory.least(half, nursery);
        bytes = bytes.and(-ObjectHeader.ALIGNMENT);
        Address start = Heap.start.plus(Heap.capacity).minus(bytes);
        Address used = Heap.newTop.minus(start);
        if (GC_STRESS != 0 && !wasWhole && used.isBelow(bytes.shiftRight(1))) {
            // Moving on keeps the spoilt memory from being reused at once.
            Heap.open(Heap.newTop, bytes.minus(used));
        } else {
            Heap.open(start, bytes);
        }
    }
}
