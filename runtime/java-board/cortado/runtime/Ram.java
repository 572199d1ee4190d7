package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The RAM that the image leaves free, for the heap, the stacks and fixed buffers.
 *
 * <p>The free blocks are a list by rising address. Each starts with the address of the next, and its own size.
 * Threads switch only at safepoints and handlers cannot allocate, so it needs no lock.
 */
@Uninterruptible
final class Ram {
    /** Every block's address and size is a multiple of this. */
    static final int GRAIN = 16;

    private static final int NEXT = 0;
    private static final int SIZE = 4;

    /** A quarter of a small board is too little for a few stacks, so it leaves half, up to this. */
    private static final int SMALL_SHARE = 32 << 10;

    private static Address first;

    private Ram() {}

    /** The top of the lowest free block that has room. It is not cleared. Zero if none has. */
    static Address take(Address wanted) {
        Address bytes = rounded(wanted);
        Address before = Address.zero();
        for (Address block = first; !block.isZero() && !bytes.isBelow(wanted); block = block.loadWord(NEXT)) {
            Address size = block.loadWord(SIZE);
            if (!size.isBelow(bytes)) {
                block.storeWord(SIZE, size.minus(bytes));
                if (size.is(bytes)) {
                    link(before, block.loadWord(NEXT));
                }
                return block.plus(size).minus(bytes);
            }
            before = block;
        }
        return Address.zero();
    }

    /** Makes this the only free block. */
    static void begin(Address start, Address end) {
        first = rounded(start);
        first.storeWord(NEXT, Address.zero());
        first.storeWord(SIZE, first.isBelow(end) ? end.minus(first) : Address.zero());
    }

    /** Frees memory, and joins it to its neighbours. */
    static void give(Address block, Address bytes) {
        Address before = Address.zero();
        Address after = first;
        for (; !after.isZero() && after.isBelow(block); after = after.loadWord(NEXT)) {
            before = after;
        }
        block.storeWord(NEXT, after);
        block.storeWord(SIZE, rounded(bytes));
        link(before, block);
        joinWithNext(block);
        if (!before.isZero()) {
            joinWithNext(before);
        }
    }

    /** The size of the largest free block, less what it takes to leave a share of all the free memory if asked. */
    static Address largest(boolean leaveShare) {
        Address largest = Address.zero();
        Address total = largest;
        for (Address block = first; !block.isZero(); block = block.loadWord(NEXT)) {
            largest = Memory.most(largest, block.loadWord(SIZE));
            total = total.plus(block.loadWord(SIZE));
        }
        Address share = Memory.most(total.shiftRight(2), Memory.least(total.shiftRight(1), Address.of(SMALL_SHARE)));
        return leaveShare ? Memory.least(largest, total.minus(share).and(-GRAIN)) : largest;
    }

    @Inline
    static Address rounded(Address bytes) {
        return bytes.plus(GRAIN - 1).and(-GRAIN);
    }

    private static void joinWithNext(Address block) {
        Address next = block.loadWord(NEXT);
        if (!next.isZero() && block.plus(block.loadWord(SIZE)).is(next)) {
            block.storeWord(SIZE, block.loadWord(SIZE).plus(next.loadWord(SIZE)));
            block.storeWord(NEXT, next.loadWord(NEXT));
        }
    }

    private static void link(Address before, Address block) {
        if (before.isZero()) {
            first = block;
        } else {
            before.storeWord(NEXT, block);
        }
    }
}
