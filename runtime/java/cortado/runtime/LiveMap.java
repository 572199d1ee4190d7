package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Which 8-byte granules of the heap are live, and so where each object goes.
 *
 * <pre>
 * one entry for 32 granules   | live: a bit each, lowest first | live granules before these |
 * </pre>
 *
 * Every granule of a live object is marked. Its new place is then a sum and a bit count, and
 * objects need no forwarding word. Granules are counted from the start of the heap.
 * Until the sums are made, their place holds the bits of the {@link Greys}.
 */
@Uninterruptible
final class LiveMap {
    static final int GRANULE_SHIFT = 3;

    private static final int ENTRY_BYTES = 8;
    private static final int BITS = 0;
    private static final int BEFORE = 4;

    private static Address entries;

    private LiveMap() {}

    /** The size of the map of a heap, with an entry to spare. */
    static Address bytesFor(Address heapBytes) {
        return heapBytes.shiftRight(GRANULE_SHIFT + 5).plus(2).shiftLeft(3);
    }

    /** Where the entries for the first so many bytes of the heap end. */
    static Address endFor(Address heapBytes) {
        return entries.plus(bytesFor(heapBytes));
    }

    /** Uses this zeroed memory for the map. */
    static void place(Address memory) {
        entries = memory;
    }

    @Inline
    static int granuleAt(Address address) {
        return address.minus(Heap.start).shiftRight(GRANULE_SHIFT).toInt();
    }

    @Inline
    static Address addressOf(int granule) {
        return Heap.start.plus(Address.of(granule).shiftLeft(GRANULE_SHIFT));
    }

    @Inline
    static boolean isMarked(int granule) {
        return (entry(granule).loadInt(BITS) >>> granule & 1) != 0;
    }

    @Inline
    static void mark(int granule, int count) {
        Address entry = entry(granule);
        int bits = -1 << granule;
        for (count += granule & 31; count > 32; count -= 32) {
            entry.storeInt(BITS, entry.loadInt(BITS) | bits);
            entry = entry.plus(ENTRY_BYTES);
            bits = -1;
        }
        entry.storeInt(BITS, entry.loadInt(BITS) | bits & -1 >>> -count);
    }

    /** The marks from this granule to the end of its entry, lowest first. */
    @Inline
    static int marksFrom(int granule) {
        return entry(granule).loadInt(BITS) >>> granule;
    }

    /** The granules must be in one entry. */
    @Inline
    static void unmark(int granule, int count) {
        Address entry = entry(granule);
        entry.storeInt(BITS, entry.loadInt(BITS) & ~(-1 >>> -count << granule));
    }

    /** The bits of the {@link Greys} in this granule's entry. */
    @Inline
    static int greys(int granule) {
        return entry(granule).loadInt(BEFORE);
    }

    @Inline
    static void setGreys(int granule, int bits) {
        entry(granule).storeInt(BEFORE, bits);
    }

    /** Fills in the sums of a range, once marking is over. It gives the count of live granules, with {@code live} before. */
    static int summarize(int granule, int end, int live) {
        for (Address entry = entry(granule), last = entry(end); !last.isBelow(entry); entry = entry.plus(ENTRY_BYTES)) {
            int bits = entry.loadInt(BITS);
            if (bits != 0) {
                entry.storeInt(BEFORE, live);
                live += Integer.bitCount(bits);
            }
        }
        return live;
    }

    /** How many granules before this live one are live. */
    @Inline
    static int liveBefore(int granule) {
        Address entry = entry(granule);
        return entry.loadInt(BEFORE) + Integer.bitCount(entry.loadInt(BITS) & ~(-1 << granule));
    }

    /** The first live granule from {@code granule} on, or {@code end} if there is none before it. */
    @Inline
    static int nextLive(int granule, int end) {
        for (; granule < end; granule = (granule | 31) + 1) {
            int bits = entry(granule).loadInt(BITS) >>> granule;
            if (bits != 0) {
                return (bits & 1) != 0 ? granule : granule + Integer.numberOfTrailingZeros(bits);
            }
        }
        return end;
    }

    static void clear(int granule, int end) {
        Memory.fillWords(entry(granule), entry(end).plus(ENTRY_BYTES), Address.zero());
    }

    @Inline
    private static Address entry(int granule) {
        return entries.plus((granule >>> 5) * ENTRY_BYTES);
    }
}
