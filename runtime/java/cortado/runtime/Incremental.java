package cortado.runtime;

import static cortado.runtime.Build.GC_STRESS;
import static cortado.runtime.Build.GC_VERIFY;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * The cycle of the incremental collector, which threads carry on in short steps as they allocate.
 *
 * <p>A cycle keeps what could be reached at its start, the <em>snapshot</em>, and what has been made since. The
 * {@link DeletionBarrier} and the {@link Watermarks} keep the program from hiding any of that. Nothing moves.
 *
 * <p>One thread steps at a time, while the others run. Only the snapshot stops them.
 */
final class Incremental {
    static final boolean ENABLED = Build.COLLECTOR.equals("incremental");

    // The phases. A cycle counts down, so that each barrier needs one comparison.
    static final int SCANNING_STACKS = 4;
    static final int MARKING = 3;
    static final int CLEARING_REFERENCES = 2;
    static final int SWEEPING = 1;
    static final int IDLE = 0;

    /** Unlike a field's, its loads stay where they are written. */
    private static final Futex PHASE = new Futex();

    private static final SpinLock LOCK = new SpinLock();

    /** Added to a step's budget, it starts a cycle that is not yet due. */
    private static final int INSIST = 1 << 30;

    /** Under stress, one step in this many is a compaction. */
    private static final int STRESS_PERIOD = 256;

    private static int finishedCycles;
    private static int allocationsUntilStress = GC_STRESS;
    private static int stressSeed;

    private Incremental() {}

    @Inline
    @Uninterruptible
    static int phase() {
        return PHASE.get();
    }

    @Uninterruptible
    static void enter(int phase) {
        Fences.release();
        PHASE.set(phase);
    }

    /** Guards the collector's state. On a board, no thread can come between uninterruptible instructions anyway. */
    @Inline
    @Uninterruptible
    static void lock() {
        if (ENABLED && !Build.ON_BOARD) {
            LOCK.lock();
        }
    }

    @Inline
    @Uninterruptible
    static void unlock() {
        if (ENABLED && !Build.ON_BOARD) {
            LOCK.unlock();
        }
    }

    /** As {@link Heap#allocate}, but zero if even a whole cycle makes no room. */
    @NoStackCheck
    static Address allocate(Address bytes) {
        if (GC_STRESS != 0 && --allocationsUntilStress < 0) {
            stress();
        }
        // A long object pays once it has its memory, and a header that lets it survive a step.
        if (!Chunks.isLong(bytes)) {
            keepPace(Address.of(IncrementalAllocator.BUFFER_BYTES));
        }
        Address block = IncrementalAllocator.take(bytes);
        if (!block.isZero()) {
            return block;
        }
        long began = Parts.gcLog() ? Platform.steadyTime() : 0;
        long before = Parts.gcLog() ? Heap.used() : 0;
        int goal = afterWholeCycle();
        do {
            step(Pacer.STEP + INSIST);
        } while ((block = IncrementalAllocator.take(bytes)).isZero() && finishedCycles - goal < 0);
        if (Parts.gcLog()) {
            GcLog.record("stall", before, began);
        }
        return block;
    }

    /** Takes a step if one is due. If marking is far behind, it takes as many as an allocation of this size is worth. */
    @NoStackCheck
    static void keepPace(Address bytes) {
        if (phase() == IDLE ? Pacer.isCycleDue() : Pacer.isStepDue()) {
            long owed = Pacer.workFor(bytes);
            do {
                step(Pacer.STEP);
            } while ((owed -= Pacer.STEP) > 0 && Pacer.isFarBehind());
        }
    }

    /** Frees all that is dead now. */
    @NoStackCheck
    static void collect() {
        for (int goal = afterWholeCycle(); finishedCycles - goal < 0; ) {
            step(Pacer.STEP + INSIST);
        }
    }

    /** Drops the cycle in hand, and leaves the heap as the {@link Compactor} expects it. The world is stopped. */
    @Uninterruptible
    static void abandon() {
        enter(IDLE);
        Watermarks.abandon();
        Greys.clear();
        References.forgetDiscovered();
        LiveMap.clear(0, LiveMap.granuleAt(Heap.oldEnd));
        Holes.clear();
    }

    /** Goes on with a heap whose objects are all at its start. */
    @Uninterruptible
    static void restart() {
        int used = LiveMap.granuleAt(Heap.oldEnd);
        Holes.add(used, Heap.granules() - used);
        finishCycle();
    }

    /** What {@link #finishedCycles} will be when a cycle that starts later than now has ended. */
    @Uninterruptible
    private static int afterWholeCycle() {
        int cycles = phase() == IDLE ? 1 : 2;
        Fences.acquire();
        return finishedCycles + cycles;
    }

    /** Steps of all sizes let the program run between any two pieces of the collector's work. */
    @NoStackCheck
    private static void stress() {
        allocationsUntilStress = GC_STRESS - 1;
        int random = (stressSeed = stressSeed * 1_664_525 + 1_013_904_223) >>> 16;
        if (random % STRESS_PERIOD == 1) {
            Heap.collectFor(Address.zero(), Collector.WHOLE);
        } else {
            step((1 << (random >>> 12)) + INSIST);
        }
    }

    @NoStackCheck
    private static void step(int request) {
        Registers.call(stepper(), Address.of(request));
        Safepoints.pollIfAsked();
    }

    @CodeOf("stepFrom")
    private static native Address stepper();

    @Uninterruptible
    private static Address stepFrom(Address registers, Address request) {
        long began = Parts.gcLog() ? Platform.steadyTime() : 0;
        long before = Parts.gcLog() ? Heap.used() : 0;
        // No other thread can take a snapshot before this one blocks, so a later phase cannot turn into these.
        int phase = phase();
        boolean needsThreads = GC_VERIFY || phase == IDLE || phase == SCANNING_STACKS;
        if (needsThreads) {
            Safepoints.takeToken(registers);
            if (phase() == IDLE && (request.toInt() >= INSIST || Pacer.isCycleDue())) {
                takeSnapshot();
            }
        }
        lock();
        Pacer.beginStep(request.toInt() & ~INSIST);
        for (boolean goesOn = true; goesOn && phase() != IDLE; ) {
            goesOn = advance() && Pacer.goesOn();
        }
        Pacer.endStep();
        unlock();
        if (needsThreads) {
            Safepoints.releaseToken();
        }
        if (Parts.gcLog()) {
            GcLog.record("step", before, began);
        }
        return request;
    }

    @Uninterruptible
    private static void takeSnapshot() {
        Pacer.planCycle(Watermarks.stackBytes());
        Safepoints.stopOthers();
        // What is left of the buffers is not marked, so the sweep will take it back.
        Heap.retireBuffers();
        Watermarks.begin();
        IncrementalMarker.begin();
        Sweeper.begin();
        enter(SCANNING_STACKS);
        Safepoints.resumeOthers();
        Watermarks.resume();
    }

    /** Works on the phase in hand, and tells whether that has ended. */
    @Uninterruptible
    private static boolean advance() {
        switch (phase()) {
            case SCANNING_STACKS -> {
                if (!Watermarks.advance()) {
                    return false;
                }
                enter(MARKING);
            }
            case MARKING -> {
                return IncrementalMarker.INSTANCE.advance();
            }
            case CLEARING_REFERENCES -> {
                while (Parts.references() && References.hasDiscovered()) {
                    References.clearNextIfDead();
                    Pacer.spend(Pacer.REFERENCE);
                    if (!Pacer.goesOn()) {
                        return false;
                    }
                }
                if (GC_VERIFY) {
                    verify();
                }
                DeletionBarrier.endClearing();
            }
            default -> {
                if (!Sweeper.advance()) {
                    return false;
                }
                finishCycle();
            }
        }
        return true;
    }

    @Uninterruptible
    private static void finishCycle() {
        Sweeper.rest();
        Pacer.planRest();
        finishedCycles++;
        enter(IDLE);
    }

    /** A thread that waits for the lock cannot be stopped. The token keeps the others from stepping meanwhile. */
    @Uninterruptible
    private static void verify() {
        unlock();
        Safepoints.stopOthers();
        HeapVerifier.INSTANCE.verifyMarks();
        Safepoints.resumeOthers();
        lock();
    }
}
