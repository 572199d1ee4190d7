package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.ThreadContext.SCAN;
import static cortado.runtime.ThreadContext.TRUE_WATERMARK;
import static cortado.runtime.ThreadContext.UNSCANNED_LOCKS;
import static cortado.runtime.ThreadContext.WALK;
import static cortado.runtime.ThreadContext.WATERMARK;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Scans each thread's stack for the incremental collector, a few frames at a time, while the thread runs.
 *
 * <p>A frame must be scanned before it runs again, so scans go from the inside out. A thread's <em>watermark</em> is
 * the stack pointer of its outermost scanned frame. Compiled code calls {@link #cross} before it returns from that one.
 * The frames beyond cannot change, so any thread may scan them.
 *
 * <p>A request for a poll sets the watermark to zero, since a thread that returns from a deep stack may meet no other
 * check for long. It is zero in a new context too.
 */
final class Watermarks {
    // How far the scan of a thread is.
    private static final int DONE = 0;
    private static final int AT_ANCHOR = 1;
    private static final int IN_FRAMES = 2;
    private static final int IN_LOCKS = 3;

    /** The work that is worth taking up a walk for. */
    private static final int BATCH = 8 * Pacer.FRAME;

    private static final int SLICE_BYTES = 8 * Monitors.ENTRY_BYTES;

    /** Guards the scans of all threads. A board needs none: it switches threads only at safepoints. */
    private static final SpinLock LOCK = new SpinLock();

    private Watermarks() {}

    /** What compiled code calls when its stack pointer has reached the watermark. */
    @Cold
    @Uninterruptible
    static void cross(Address pointer) {
        lock();
        while (!pointer.isBelow(trueWatermark())) {
            scanFrames(ThreadContext.load(ThreadContext.SELF));
        }
        ThreadContext.store(WATERMARK, trueWatermark());
        if (Safepoints.isAsked()) {
            ThreadContext.store(WATERMARK, Address.zero());
        }
        unlock();
    }

    /** The same for a method that can poll. */
    @Cold
    @NoStackCheck
    static void crossAndPoll(Address pointer) {
        do {
            cross(pointer);
        } while (Safepoints.pollIfAsked());
    }

    /** A thread that has been blocked calls this before it goes on, since there may have been a snapshot meanwhile. */
    @Inline
    @Uninterruptible
    static void resume() {
        if (Incremental.ENABLED) {
            if (ThreadContext.load(SCAN).toInt() == AT_ANCHOR) {
                scanOwnAnchor();
            }
            Fences.acquire();
        }
    }

    /** Before an exception goes to the frame that a register block describes. The frames that it drops need no scan. */
    @Uninterruptible
    static void beforeUnwinding(Address registers) {
        Address self = ThreadContext.load(ThreadContext.SELF);
        lock();
        Address pointer = registers.loadWord(Registers.STACK_POINTER * WORD_BYTES);
        if (trueWatermark().isBelow(pointer)) {
            startWalk(self, registers);
            scanFrames(self);
        }
        unlock();
    }

    /** About how much of their stacks the threads are using. The caller holds the token. */
    @Uninterruptible
    static Address stackBytes() {
        Address sum = Address.zero();
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            // The last anchor of a running thread is gone, but its address still tells the depth.
            Address anchor = ThreadContext.get(context, ThreadContext.ANCHOR);
            sum = anchor.isZero() ? sum : sum.plus(Stacks.top(context).minus(anchor));
        }
        return sum;
    }

    /** Takes every stack as unscanned. The world is stopped. */
    @Uninterruptible
    static void begin() {
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            ThreadContext.set(context, SCAN, Address.of(AT_ANCHOR));
        }
    }

    /** The world is stopped. */
    @Uninterruptible
    static void abandon() {
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            publish(context, Address.of(-1), DONE);
        }
    }

    /** Gives the threads turns, and tells whether all are scanned. The caller holds the token. */
    @Uninterruptible
    static boolean advance() {
        for (boolean again = true; again; ) {
            again = false;
            for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
                Pacer.spend(1);
                if (ThreadContext.get(context, SCAN).toInt() != DONE) {
                    again = true;
                    lock();
                    boolean inLocks = ThreadContext.get(context, SCAN).toInt() == IN_LOCKS;
                    Pacer.spend(inLocks ? scanLocks(context) : scanFrames(context));
                    unlock();
                    if (!Pacer.goesOn()) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    @Cold
    @Uninterruptible
    private static void scanOwnAnchor() {
        lock();
        if (ThreadContext.load(SCAN).toInt() == AT_ANCHOR) {
            scanFrames(ThreadContext.load(ThreadContext.SELF));
        }
        unlock();
    }

    /** Scans one frame or more, and gives what that cost. */
    @Uninterruptible
    private static int scanFrames(Address context) {
        boolean found = true;
        if (ThreadContext.get(context, SCAN).toInt() == AT_ANCHOR) {
            DeletionBarrier.shadeAt(ThreadContext.slot(context, ThreadContext.THREAD));
            DeletionBarrier.shadeAt(ThreadContext.slot(context, ThreadContext.PAUSED_EXCEPTION));
            for (Address pin = Pins.first(context); !pin.isZero(); pin = Pins.next(pin)) {
                DeletionBarrier.shadeAt(Pins.slot(pin));
            }
            ThreadContext.set(context, UNSCANNED_LOCKS, ThreadContext.get(context, ThreadContext.LOCKS_TOP));
            Address anchor = ThreadContext.get(context, ThreadContext.ANCHOR);
            if (found = !anchor.isZero()) {
                startWalk(context, anchor);
            }
        }
        Address frame = Address.onStack(Frame.BYTES);
        found = found && Frame.first(frame, ThreadContext.slot(context, WALK));
        int work = 0;
        while (found) {
            Address pointer = Frame.stackPointer(frame);
            work += Pacer.FRAME + Frame.effort(frame);
            for (int left = Frame.beginReferences(frame); left > 0; left--) {
                DeletionBarrier.shadeAt(Frame.nextReference(frame));
                work += Pacer.SLOT + Pacer.GREY;
            }
            found = Frame.next(frame) || Build.WITH_C && startBeyondC(frame, context);
            if (found && (work >= BATCH || Safepoints.isAsked())) {
                // Nothing moves, so copies of the registers serve after the frames that saved them have gone.
                Frame.capture(frame);
                publish(context, pointer, IN_FRAMES);
                return work + 2 * Pacer.FRAME + Frame.effort(frame);
            }
        }
        publish(context, Address.of(-1), IN_LOCKS);
        return work;
    }

    /** The thread only compares these entries, and moves them only downwards. So it need not wait for their scan. */
    @Uninterruptible
    private static int scanLocks(Address context) {
        Address entry = ThreadContext.get(context, UNSCANNED_LOCKS);
        Address left = entry.minus(ThreadContext.get(context, ThreadContext.LOCKS));
        int work = 0;
        for (Address last = entry.minus(Memory.least(left, Address.of(SLICE_BYTES))); last.isBelow(entry); ) {
            DeletionBarrier.shadeAt(entry = entry.minus(Monitors.ENTRY_BYTES));
            Fences.acquire();
            work += Pacer.SLOT + Pacer.GREY;
        }
        ThreadContext.set(context, UNSCANNED_LOCKS, entry);
        publish(context, Address.of(-1), left.isZero() ? DONE : IN_LOCKS);
        return work;
    }

    @Uninterruptible
    private static boolean startBeyondC(Address frame, Address context) {
        Address anchor = Crossings.anchorBeyond(frame, context);
        if (anchor.isZero()) {
            return false;
        }
        startWalk(context, anchor);
        return Frame.first(frame, ThreadContext.slot(context, WALK));
    }

    @Uninterruptible
    private static void startWalk(Address context, Address registers) {
        Memory.move(ThreadContext.slot(context, WALK), registers, Address.of(Registers.MOST_WORDS * WORD_BYTES));
    }

    @Uninterruptible
    private static Address trueWatermark() {
        return ThreadContext.load(SCAN).toInt() == IN_FRAMES ? ThreadContext.load(TRUE_WATERMARK) : Address.of(-1);
    }

    /** The thread reads the watermark and the state without the lock. */
    @Uninterruptible
    private static void publish(Address context, Address watermark, int scan) {
        Fences.release();
        ThreadContext.set(context, TRUE_WATERMARK, watermark);
        ThreadContext.set(context, WATERMARK, watermark);
        Fences.release();
        ThreadContext.set(context, SCAN, Address.of(scan));
    }

    @Inline
    @Uninterruptible
    private static void lock() {
        if (!Build.ON_BOARD) {
            LOCK.lock();
        }
    }

    @Inline
    @Uninterruptible
    private static void unlock() {
        if (!Build.ON_BOARD) {
            LOCK.unlock();
        }
    }
}
