package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The arrays that a collection has left in place because of their {@link Pins}, by rising address.
 *
 * <pre>
 * start        oldEnd           newStart
 * | old objects |  gap  [island] | new objects [island] free |
 * </pre>
 *
 * Compaction, promotion and allocation all step over an island. It is an old object that holds no references, and is an
 * island until the old objects reach it or the whole heap is next collected.
 */
@Uninterruptible
final class Islands {
    private static final int NEXT = 0;
    private static final int START = WORD_BYTES;
    private static final int END = 2 * WORD_BYTES;

    /** In a compaction, the objects that would be packed from this granule on go further by so many granules. */
    private static final int PUSHED_FROM = 3 * WORD_BYTES;

    private static final int PUSH = 4 * WORD_BYTES;
    private static final int BYTES = 5 * WORD_BYTES;

    /** So many more than twice the last count are worth a collection of the whole heap. */
    private static final int MANY = 32;

    private static Address first;
    private static int count;
    private static int countAfterCompaction;

    private Islands() {}

    @Inline
    static boolean exist() {
        return Build.WITH_C && !first.isZero();
    }

    @Inline
    static boolean areMany() {
        return Build.WITH_C && count > 2 * countAfterCompaction + MANY;
    }

    static boolean holds(Address object) {
        return limitFrom(object, object.plus(1)).is(object);
    }

    /** How much longer a range must be, to be sure of room for an object between the islands. */
    static Address allowanceFor(Address wanted) {
        Address bytes = Address.zero();
        for (Address island = first; !island.isZero(); island = island.loadWord(NEXT)) {
            bytes = bytes.plus(island.loadWord(END).minus(island.loadWord(START))).plus(wanted);
        }
        return Memory.least(bytes, Heap.capacity.shiftRight(1));
    }

    /** Where the memory from an address on meets an island, or else {@code end}. */
    static Address limitFrom(Address from, Address end) {
        Address island = firstEndingAfter(from);
        return island.isZero() ? end : Memory.least(Memory.most(island.loadWord(START), from), end);
    }

    /** The first place from an address on that has room for so many bytes, as far as the islands before {@code end} go. */
    static Address skip(Address from, Address bytes, Address end) {
        for (Address island = firstEndingAfter(from); !island.isZero(); island = island.loadWord(NEXT)) {
            if (end.isBelow(island.loadWord(END)) || !limitFrom(from, end).minus(from).isBelow(bytes)) {
                break;
            }
            abandon(from, island.loadWord(START));
            from = island.loadWord(END);
        }
        return from;
    }

    /** Gives back the pages of a range, except those of islands. */
    static void discardAround(Address from, Address to) {
        for (Address island = firstEndingAfter(from); !island.isZero(); island = island.loadWord(NEXT)) {
            Platform.discard(from, Memory.least(island.loadWord(START), to));
            from = island.loadWord(END);
        }
        Platform.discard(from, to);
    }

    /** Makes islands of the pinned arrays in a range. */
    static void addPinned(Address from, Address to) {
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            for (Address pin = Pins.first(context); !pin.isZero(); pin = Pins.next(pin)) {
                Address array = Pins.slot(pin).loadWord(0);
                if (array.minus(from).isBelow(to.minus(from)) && !holds(array)) {
                    add(array);
                }
            }
        }
    }

    /** Lets the old objects take in each island that starts within so many bytes of them, and ends by {@code end}. */
    static void absorb(Address bytes, Address end) {
        for (; !first.isZero() && !end.isBelow(first.loadWord(END)); removeFirst()) {
            Address start = first.loadWord(START);
            if (!start.isBelow(Heap.oldEnd) && !start.minus(Heap.oldEnd).isBelow(bytes)) {
                return;
            }
            abandon(Heap.oldEnd, start);
            Heap.oldEnd = Memory.most(Heap.oldEnd, first.loadWord(END));
        }
    }

    /** Before a compaction, widens the ranges of old and new objects to cover the islands, and forgets them. */
    static void dissolve() {
        for (; !first.isZero(); removeFirst()) {
            Address start = first.loadWord(START);
            Address end = first.loadWord(END);
            // A range costs time by its length, so the island joins the nearer one.
            if (Barrier.ENABLED && end.minus(Heap.oldEnd).isBelow(Memory.most(Heap.newStart, end).minus(end))) {
                Heap.oldEnd = end;
            } else {
                Heap.newStart = Memory.least(Heap.newStart, start);
                Heap.newTop = Memory.most(Heap.newTop, end);
            }
        }
    }

    /** After marking, takes the pinned arrays out of the {@link LiveMap}, so that the rest pack as if they were gone. */
    static void setAsidePinned() {
        addPinned(Heap.start, Heap.start.plus(Heap.capacity));
        countAfterCompaction = count;
        for (Address island = first; !island.isZero(); island = island.loadWord(NEXT)) {
            island.storeInt(PUSHED_FROM, Integer.MAX_VALUE);
            int end = LiveMap.granuleAt(island.loadWord(END));
            for (int granule = LiveMap.granuleAt(island.loadWord(START)); granule < end; granule++) {
                LiveMap.unmark(granule, 1);
            }
        }
    }

    /** Finds the objects in a range of the map that would land on an island, and so go after it. */
    static void planAround(int granule, int end) {
        for (int size; (granule = LiveMap.nextLive(granule, end)) < end; granule += size) {
            size = ObjectHeader.sizeAt(LiveMap.addressOf(granule)).shiftRight(GRANULE_SHIFT).toInt();
            int packed = LiveMap.liveBefore(granule);
            int push = 0;
            Address island = first;
            for (; !island.isZero(); island = island.loadWord(NEXT)) {
                if (island.loadInt(PUSHED_FROM) > packed) {
                    if (packed + push + size <= LiveMap.granuleAt(island.loadWord(START))) {
                        break;
                    }
                    island.storeInt(PUSHED_FROM, packed);
                    island.storeInt(PUSH, LiveMap.granuleAt(island.loadWord(END)) - packed);
                }
                push = island.loadInt(PUSH);
            }
        }
    }

    /** The granule that a compaction gives the object at this one. */
    static int destinationOf(int granule) {
        if (!LiveMap.isMarked(granule)) {
            return granule;
        }
        int packed = LiveMap.liveBefore(granule);
        int push = 0;
        Address island = first;
        for (; !island.isZero() && island.loadInt(PUSHED_FROM) <= packed; island = island.loadWord(NEXT)) {
            push = island.loadInt(PUSH);
        }
        return packed + push;
    }

    /** Memory before an island that is too short for the object that comes next. */
    private static void abandon(Address from, Address to) {
        if (Build.GC_VERIFY) {
            // The verifier walks over zeros. A sweep finds the memory later.
            Memory.fillWords(from, to, Address.zero());
        } else if (Incremental.ENABLED && from.isBelow(to)) {
            Holes.add(LiveMap.granuleAt(from), to.minus(from).shiftRight(GRANULE_SHIFT).toInt());
        }
    }

    private static Address firstEndingAfter(Address address) {
        Address island = first;
        while (!island.isZero() && !address.isBelow(island.loadWord(END))) {
            island = island.loadWord(NEXT);
        }
        return island;
    }

    private static void add(Address array) {
        Address island = NativeMemory.allocate(Address.of(BYTES));
        if (island.isZero()) {
            Platform.fatal("no memory to keep a pinned array in place\n");
        }
        island.storeWord(START, array);
        island.storeWord(END, array.plus(ObjectHeader.sizeAt(array)));
        Address after = firstEndingAfter(array);
        island.storeWord(NEXT, after);
        if (first.is(after)) {
            first = island;
        } else {
            Address before = first;
            while (!before.loadWord(NEXT).is(after)) {
                before = before.loadWord(NEXT);
            }
            before.storeWord(NEXT, island);
        }
        count++;
        // This tells it from the new objects around it.
        Barrier.watch(array);
    }

    private static void removeFirst() {
        Address island = first;
        first = island.loadWord(NEXT);
        count--;
        NativeMemory.free(island);
    }
}
