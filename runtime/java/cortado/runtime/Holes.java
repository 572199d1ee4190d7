package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The free memory of the incremental collector, in lists by size. Places and sizes are in granules.
 *
 * <pre>
 * a hole   | size: int | next: int | previous: int | ...
 * </pre>
 *
 * A <em>span</em> is a hole or a long marked object, which the {@link Sweeper} can step over at once. A bitmap has a
 * bit for the first granule of each.
 */
@Uninterruptible
final class Holes {
    static final int NONE = -1;

    private static final int SIZE = 0;
    private static final int NEXT = 4;
    private static final int PREVIOUS = 8;

    /** A smaller gap stays unused until a neighbour dies. */
    private static final int LEAST_SIZE = 2;

    /** Each size below this has a list of its own. The larger ones have one for each power of two. */
    private static final int LEAST_MIXED_SIZE = 8;

    /** How many holes are tried in the list where some are too small. */
    private static final int MOST_TRIES = 8;

    /** For each list, its first hole and the sum of its sizes. */
    private static final int[] FIRSTS = new int[Integer.SIZE];

    private static final int[] SUMS = new int[Integer.SIZE];

    /** The sum of all sizes. */
    static int free;

    /** A bit for each list that is not empty. */
    private static int filledLists;

    private static Address spans;

    private Holes() {}

    /** The size of the bitmap. */
    static Address bytesFor(Address heapBytes) {
        return Incremental.ENABLED ? Greys.bytesFor(heapBytes) : Address.zero();
    }

    /** Uses this zeroed memory for the bitmap. */
    static void place(Address memory) {
        spans = memory;
    }

    /** Forgets all holes and spans. */
    static void clear() {
        Memory.fillWords(spans, spans.plus(bytesFor(Heap.oldEnd.minus(Heap.start))), Address.zero());
        for (int list = 0; list < Integer.SIZE; list++) {
            SUMS[list] = 0;
        }
        free = 0;
        filledLists = 0;
    }

    /** The sum of the sizes of the holes that are about this large or larger. */
    static int freeFor(int size) {
        int sum = 0;
        for (int lists = filledLists & -1 << listFor(size); lists != 0; lists &= lists - 1) {
            sum += SUMS[Integer.numberOfTrailingZeros(lists)];
        }
        return sum;
    }

    /** One of the smallest holes that have this size or more, or {@link #NONE}. */
    static int find(int size) {
        int list = listFor(size < LEAST_SIZE ? LEAST_SIZE : size);
        int hole = first(list);
        for (int tries = 0; hole != NONE && tries < MOST_TRIES; tries++) {
            if (LiveMap.addressOf(hole).loadInt(SIZE) >= size) {
                return hole;
            }
            hole = LiveMap.addressOf(hole).loadInt(NEXT);
        }
        int larger = filledLists & -2 << list;
        return larger == 0 ? NONE : FIRSTS[Integer.numberOfTrailingZeros(larger)];
    }

    static void add(int hole, int size) {
        if (size < LEAST_SIZE) {
            return;
        }
        int list = listFor(size);
        int next = first(list);
        Address header = LiveMap.addressOf(hole);
        header.storeInt(SIZE, size);
        header.storeInt(NEXT, next);
        header.storeInt(PREVIOUS, NONE);
        if (next != NONE) {
            LiveMap.addressOf(next).storeInt(PREVIOUS, hole);
        }
        FIRSTS[list] = hole;
        filledLists |= 1 << list;
        free += size;
        SUMS[list] += size;
        flipSpan(hole);
    }

    /** Takes a hole off its list, and gives its size. */
    static int remove(int hole) {
        Address header = LiveMap.addressOf(hole);
        int size = header.loadInt(SIZE);
        int list = listFor(size);
        int next = header.loadInt(NEXT);
        int previous = header.loadInt(PREVIOUS);
        if (next != NONE) {
            LiveMap.addressOf(next).storeInt(PREVIOUS, previous);
        }
        if (previous != NONE) {
            LiveMap.addressOf(previous).storeInt(NEXT, next);
        } else if ((FIRSTS[list] = next) == NONE) {
            filledLists &= ~(1 << list);
        }
        free -= size;
        SUMS[list] -= size;
        flipSpan(hole);
        return size;
    }

    /** Where spans start, from this granule to the next multiple of 32, lowest first. */
    @Inline
    static int spansFrom(int granule) {
        return spans.loadInt((granule >>> 5) * Integer.BYTES) >>> granule;
    }

    /** Notes that a span starts here, or that it no longer does. */
    @Inline
    static void flipSpan(int granule) {
        Address word = spans.plus((granule >>> 5) * Integer.BYTES);
        word.storeInt(0, word.loadInt(0) ^ 1 << granule);
    }

    @Inline
    private static int first(int list) {
        return (filledLists >>> list & 1) == 0 ? NONE : FIRSTS[list];
    }

    @Inline
    private static int listFor(int size) {
        if (size < LEAST_MIXED_SIZE) {
            return size - LEAST_SIZE;
        }
        int doublings = Integer.numberOfLeadingZeros(LEAST_MIXED_SIZE) - Integer.numberOfLeadingZeros(size);
        int list = LEAST_MIXED_SIZE - LEAST_SIZE + doublings;
        return list < Integer.SIZE ? list : Integer.SIZE - 1;
    }
}
