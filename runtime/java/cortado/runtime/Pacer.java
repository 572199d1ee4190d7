package cortado.runtime;

import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Chooses when the incremental collector works, and for how long.
 *
 * <p>A cycle starts when half of the free memory has gone. It is paced to end within half of the rest, even if every
 * object is live. Each allocation adds to a debt of work, which steps of one size pay off.
 */
@Uninterruptible
final class Pacer {
    // What things cost, in units of about ten instructions.
    static final int SLOT = 2;
    static final int GREY = 4;
    static final int OBJECT = 11;
    static final int FRAME = 30;
    static final int REFERENCE = 20;
    static final int PIECE = 4;
    static final int HOLE = 6;

    /** The work of one step. */
    static final int STEP = 8 * IncrementalAllocator.BUFFER_BYTES;

    /** What marking and sweeping cost for a granule of small objects, and for one of the stack. */
    private static final int GRANULE = 8;

    private static final int STACK_GRANULE = 12;
    private static final int ROOT = OBJECT + 8 * SLOT;

    /** On Linux, the heap may always grow by this many granules between cycles. */
    private static final int LEAST_GROWTH = 2 << 20 >> GRANULE_SHIFT;

    private static final int MOST_RATE = 1 << 12;

    /** A cycle is due when the free granules fall to the first, or those in roomy holes below the second. */
    private static int freeAtStart;

    private static int roomyAtStart;

    /** The size of a <em>roomy</em> hole: that of the largest recent object, and at least that of a buffer. */
    private static int roomySize;

    /** The most granules that one allocation has taken since the last cycle ended. */
    private static int largest;

    /** The work that each new granule adds to the debt. */
    private static int rate;

    private static long debt;

    /** A cycle that owes more than the first, or has fewer free granules than the second, might not end in time. */
    private static long mostDebt;

    private static int leastFree;

    /** What the step in hand may still spend. */
    private static int budget;

    private Pacer() {}

    static boolean isCycleDue() {
        return Holes.free <= freeAtStart || Holes.freeFor(roomySize) < roomyAtStart;
    }

    static boolean isStepDue() {
        return debt >= STEP;
    }

    static boolean isFarBehind() {
        return debt > mostDebt || debt > 0 && Holes.free < leastFree;
    }

    /** Chooses when the next cycle starts. */
    static void planRest() {
        freeAtStart = Holes.free - limitGrowth(Holes.free >> 1, 0);
        roomySize = most(most(largest, roomySize >> 1), IncrementalAllocator.BUFFER_GRANULES);
        roomyAtStart = Holes.freeFor(roomySize) >> 1;
        largest = 0;
        rate = 0;
        debt = 0;
    }

    /** Chooses the rate of a cycle that is about to start. */
    static void planCycle(Address stackBytes) {
        Incremental.lock();
        long work = (long) used() * GRANULE
                + (long) (LiveMap.granuleAt(Heap.oldEnd) >> 5) * PIECE
                + stackBytes.shiftRight(GRANULE_SHIFT).toLong() * STACK_GRANULE
                + Image.staticRootCount * SLOT
                + Image.objectRootCount * ROOT;
        // Small holes may be too small for what the program makes next.
        int usable = most(Holes.freeFor(roomySize), Holes.free >> 2);
        int runway = limitGrowth(usable >> 1, 3);
        rate = 1;
        while (rate < MOST_RATE && (long) rate * runway < work) {
            rate += (rate >> 3) + 1;
        }
        mostDebt = work >> 1;
        leastFree = (Holes.free >> 3) * 3;
        Incremental.unlock();
    }

    static long workFor(Address bytes) {
        return bytes.shiftRight(GRANULE_SHIFT).toLong() * rate;
    }

    static void charge(Address bytes) {
        largest = most(largest, bytes.shiftRight(GRANULE_SHIFT).toInt());
        // A step for each buffer is enough for a heap that is half full, however much garbage the plan has counted.
        long work = workFor(bytes);
        debt += work > STEP && !Chunks.isLong(bytes) && Holes.free >= leastFree ? STEP : work;
    }

    static void beginStep(int work) {
        budget = work;
        debt -= work;
    }

    @Inline
    static void spend(int work) {
        budget -= work;
    }

    /** False once the step has done its share, or another thread needs this one to come to a safepoint. */
    @Inline
    static boolean goesOn() {
        return budget > 0 && !Safepoints.isAsked();
    }

    static void endStep() {
        debt = rate == 0 ? 0 : debt + budget;
    }

    private static int used() {
        return Heap.granules() - Holes.free;
    }

    /** On Linux, untouched memory serves others. So the heap grows by at most its size, halved so many times. */
    private static int limitGrowth(int granules, int halvings) {
        int limit = most(used(), LEAST_GROWTH) >> halvings;
        return Build.IN_FIRMWARE || granules < limit ? granules : limit;
    }

    @Inline
    private static int most(int a, int b) {
        return a < b ? b : a;
    }
}
