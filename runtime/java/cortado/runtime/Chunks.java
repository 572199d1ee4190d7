package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Zeroes and copies long stretches of memory in chunks, with polls between them, where threads must not be held up. */
public final class Chunks {
    /** No less than an allocation buffer. */
    static final int BYTES = IncrementalAllocator.BUFFER_BYTES;

    /** Where the elements of a {@code long[]} start, with words of any size. */
    private static final int FILLER_HEADER_BYTES = 16;

    private Chunks() {}

    /** As {@link Memory#move}, between offsets in objects. With a null object the offset is an address. */
    public static void copy(Object source, long from, Object target, long to, long bytes) {
        boolean backwards = source == target && from < to;
        for (; areNeeded() && bytes > BYTES; bytes -= BYTES) {
            long skipped = backwards ? bytes - BYTES : 0;
            Memory.copy(source, from + skipped, target, to + skipped, BYTES);
            from += backwards ? 0 : BYTES;
            to += backwards ? 0 : BYTES;
        }
        Memory.copy(source, from, target, to, bytes);
    }

    @Inline
    @Uninterruptible
    static boolean areNeeded() {
        return Parts.threads() && (Build.ON_BOARD || Incremental.ENABLED);
    }

    /** Whether {@link Heap#allocate} gives a filler for this size, which {@link #finish} must make an object of. */
    @Inline
    @Uninterruptible
    static boolean isLong(Address bytes) {
        return (Incremental.ENABLED || areNeeded()) && Address.of(BYTES).isBelow(bytes);
    }

    /** A <em>filler</em> is an array of longs. The collector ignores what is in it, so it needs no zeros. */
    @Uninterruptible
    static void formatAsFiller(Address block, Address bytes) {
        Memory.fillWords(block, block.plus(FILLER_HEADER_BYTES), Address.zero());
        block.storeWord(ObjectHeader.CLASS, Address.of(long[].class));
        block.storeInt(ObjectHeader.LENGTH, bytes.minus(FILLER_HEADER_BYTES).shiftRight(3).toInt());
    }

    /** Zeroes a filler, and turns it into an object of the same size. The length is 0 for an instance. */
    @NoStackCheck
    static Object finish(Object filler, Address bytes, Class<?> type, int length) {
        if (Incremental.ENABLED) {
            Incremental.keepPace(bytes);
        }
        for (Address done = Address.of(FILLER_HEADER_BYTES); done.isBelow(bytes); done = done.plus(BYTES)) {
            zero(filler, done, Memory.least(bytes.minus(done), Address.of(BYTES)));
            Safepoints.pollIfAsked();
        }
        retype(filler, type, length);
        return filler;
    }

    @Uninterruptible
    private static void zero(Object filler, Address offset, Address bytes) {
        Address start = Address.of(filler).plus(offset);
        Memory.fillWords(start, start.plus(bytes), Address.zero());
    }

    @Uninterruptible
    private static void retype(Object filler, Class<?> type, int length) {
        // The collector finds a size from both words.
        Incremental.lock();
        Address.of(filler).storeWord(ObjectHeader.CLASS, Address.of(type));
        Address.of(filler).storeInt(ObjectHeader.LENGTH, length);
        Incremental.unlock();
        Fences.storeStore();
        if (Barrier.ENABLED) {
            // It may have become old, and the compiler leaves out the barrier for an object that is new.
            Barrier.afterStore(filler, Address.zero());
        }
    }
}
