package cortado.runtime;

import cortado.annotation.Uninterruptible;

/** A policy for the {@link Heap}: what to do when it is full, and where new objects go next. The world is stopped. */
@Uninterruptible
abstract class Collector {
    /** Whatever is cheapest. */
    static final int ROUTINE = 0;

    /** Frees all that is dead. */
    static final int WHOLE = 1;

    /** Also clears soft references. */
    static final int DESPERATE = 2;

    /** The one that the program was built with. Its calls are direct, and the others are dropped. */
    static final Collector CHOSEN = switch (Build.COLLECTOR) {
        case "generational" -> new Generational();
        case "compact" -> new Compact();
        case "incremental" -> new LastResort();
        default -> new None();
    };

    /** Frees memory, and leaves all that survives among the old objects. Gives the effort that it made. */
    abstract int collect(int effort);

    /**
     * Calls {@link Heap#open} with the range for new objects.
     *
     * @param room what the limit on the heap leaves
     * @param wanted the size of the object that is waiting
     */
    abstract void arrange(Address room, Address wanted);

    /** New objects follow the old ones, and every collection is of the whole heap. */
    @Uninterruptible
    private static final class Compact extends Collector {
        private static final int LEAST_GROWTH = 1 << 20;

        @Override
        int collect(int effort) {
            Compactor.INSTANCE.collect(effort < DESPERATE);
            return effort == ROUTINE ? WHOLE : effort;
        }

        @Override
        void arrange(Address room, Address wanted) {
            if (Build.IN_FIRMWARE) {
                // Nothing else could use the memory.
                Heap.open(Heap.oldEnd, room);
                return;
            }
            if (Islands.exist()) {
                wanted = wanted.plus(Islands.allowanceFor(wanted));
            }
            Address growth = Memory.least(room, Memory.most(Heap.oldBytes(), Address.of(LEAST_GROWTH)).plus(wanted));
            Heap.setThreshold(growth);
            Heap.open(Heap.oldEnd, growth);
        }
    }

    /** What stands behind the {@link Incremental} collector, for when its holes are too small or too few. */
    @Uninterruptible
    private static final class LastResort extends Collector {
        private static final int KEPT_BYTES = 1 << 20;

        @Override
        int collect(int effort) {
            Incremental.abandon();
            Heap.open(Heap.oldEnd, Address.zero());
            Compactor.INSTANCE.collect(effort < DESPERATE);
            return effort == ROUTINE ? WHOLE : effort;
        }

        @Override
        void arrange(Address room, Address wanted) {
            // The page with the header of the one hole must not go back to the system.
            Heap.setThreshold(Memory.least(room, wanted.plus(KEPT_BYTES)));
            Heap.open(Heap.oldEnd, Address.zero());
            Incremental.restart();
        }
    }

    @Uninterruptible
    private static final class None extends Collector {
        @Override
        int collect(int effort) {
            Heap.oldEnd = Heap.newTop;
            return DESPERATE;
        }

        @Override
        void arrange(Address room, Address wanted) {
            Heap.setThreshold(room);
            Heap.open(Heap.oldEnd, room);
        }
    }
}
