package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The objects that marking has found and not yet scanned, in a 64th of the heap's size. It cannot overflow.
 *
 * <p>Each object is a bit in the {@link LiveMap}. A stack holds the entries of the map that have such a bit, each once.
 */
@Uninterruptible
final class Greys {
    private static Address bottom;
    private static Address top;

    private Greys() {}

    @Inline
    static Address bytesFor(Address heapBytes) {
        return LiveMap.bytesFor(heapBytes).shiftRight(1).plus(4).and(-8);
    }

    static void place(Address memory) {
        bottom = memory;
        top = memory;
    }

    /** The caller must clear the map too. */
    static void clear() {
        top = bottom;
    }

    @Inline
    static boolean isEmpty() {
        return top.is(bottom);
    }

    /** Adds the object that starts at this granule, unless it is there. */
    @Inline
    static void add(int granule) {
        int bits = LiveMap.greys(granule);
        LiveMap.setGreys(granule, bits | 1 << granule);
        if (bits == 0) {
            top.storeInt(0, granule & -32);
            top = top.plus(Integer.BYTES);
        }
    }

    /** Takes out one object, and gives its first granule. */
    @Inline
    static int remove() {
        int first = top.loadInt(-Integer.BYTES);
        int bits = LiveMap.greys(first);
        int last = 31 - Integer.numberOfLeadingZeros(bits);
        LiveMap.setGreys(first, bits ^= 1 << last);
        if (bits == 0) {
            top = top.minus(Integer.BYTES);
        }
        return first + last;
    }
}
