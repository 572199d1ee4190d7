package cortado.runtime;

import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Uninterruptible;

/**
 * Takes the memory for new objects from the {@link Holes}.
 *
 * <p>Small objects share a buffer in the smallest hole that fits, which saves the large holes for large objects.
 */
@Uninterruptible
final class IncrementalAllocator {
    static final int BUFFER_BYTES = Build.IN_FIRMWARE ? 256 : 2 << 10;
    static final int BUFFER_GRANULES = BUFFER_BYTES >> GRANULE_SHIFT;

    /** A larger object is not worth giving up the rest of a buffer for. Under stress, every allocation must be counted. */
    private static final int MOST_SHARING_GRANULES = Build.GC_STRESS == 0 ? BUFFER_GRANULES / 4 : 0;

    private IncrementalAllocator() {}

    /** As {@link Heap#allocate}, but zero if no hole fits. */
    static Address take(Address bytes) {
        if (Heap.capacity.isBelow(bytes)) {
            return Address.zero();
        }
        int granules = bytes.shiftRight(GRANULE_SHIFT).toInt();
        boolean shares = granules <= MOST_SHARING_GRANULES;
        Incremental.lock();
        int hole = Holes.find(granules);
        if (hole == Holes.NONE) {
            Incremental.unlock();
            return Address.zero();
        }
        int size = Holes.remove(hole);
        if (shares) {
            granules = size < BUFFER_GRANULES ? size : BUFFER_GRANULES;
        }
        if (Build.IN_FIRMWARE && Chunks.isLong(bytes)) {
            // From the far end, long objects keep together, and their holes join. On Linux that would touch new pages.
            Holes.add(hole, size - granules);
            hole += size - granules;
        } else {
            Holes.add(hole + granules, size - granules);
        }
        Address block = LiveMap.addressOf(hole);
        Address end = LiveMap.addressOf(hole + granules);
        Heap.oldEnd = Memory.most(Heap.oldEnd, end);
        if (Chunks.isLong(bytes)) {
            Chunks.formatAsFiller(block, bytes);
        }
        if (Sweeper.isAhead(hole)) {
            IncrementalMarker.mark(hole, granules);
        }
        Pacer.charge(end.minus(block));
        Incremental.unlock();
        if (!Chunks.isLong(bytes)) {
            Memory.fillWords(block, end, Address.zero());
        }
        if (shares) {
            ThreadContext.store(ThreadContext.CURSOR, block.plus(bytes));
            ThreadContext.store(ThreadContext.LIMIT, end);
        }
        return block;
    }
}
