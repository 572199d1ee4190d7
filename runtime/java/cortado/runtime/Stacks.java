package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The memory of one thread. On Linux it costs nothing until it is touched.
 *
 * <pre>
 * | guard | reserve | frames, from the right | held monitors, from the left |
 * </pre>
 */
@Uninterruptible
final class Stacks {
    static final long MAIN_BYTES = Build.STACK_SIZE != 0 ? Build.STACK_SIZE
            : Build.ON_BOARD ? BoardFile.number("main-stack") : 8 << 20;
    static final long USUAL_BYTES = Build.STACK_SIZE != 0 ? Build.STACK_SIZE
            : Build.ON_BOARD ? BoardFile.number("thread-stack") : WORD_BYTES << (Build.ON_RTOS ? 11 : 18);

    /** Below the limit: for methods without a check, the collector, and making a StackOverflowError. */
    static final int RESERVE = 128 << 10;

    private static final int GUARD = Platform.LARGEST_PAGE;

    /** The record of an RTOS's task is cleared with its context. */
    private static final int CLEARED_BYTES = ThreadContext.BYTES + (Build.ON_RTOS ? RtosTasks.BYTES : 0);

    private Stacks() {}

    /** Clears a context, and gives it a stack. Tells whether there was room. */
    static boolean prepare(Address context, Address wanted) {
        Address frames = PlatformOnLinuxPatch.wholePages(wanted);
        Address bytes = frames.plus(frames.shiftRight(1)).plus(GUARD + RESERVE);
        Address memory = bytes.isBelow(wanted) ? Address.zero() : Platform.reserve(bytes);
        if (memory.isZero()) {
            return false;
        }
        PlatformOnLinuxPatch.forbid(memory, Address.of(GUARD));
        adopt(context, memory, bytes, memory.plus(GUARD + RESERVE), frames);
        return true;
    }

    /** Clears a context, and gives it this memory. The frames are above the limit, and the monitors get the rest. */
    static void adopt(Address context, Address memory, Address bytes, Address limit, Address frames) {
        Memory.fillWords(context, context.plus(CLEARED_BYTES), Address.zero());
        ThreadContext.set(context, ThreadContext.SELF, context);
        ThreadContext.set(context, ThreadContext.STACK, memory);
        ThreadContext.set(context, ThreadContext.STACK_BYTES, bytes);
        ThreadContext.set(context, ThreadContext.STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.TRUE_STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.LOCKS, limit.plus(frames));
        ThreadContext.set(context, ThreadContext.LOCKS_TOP, limit.plus(frames));
        ThreadContext.set(context, ThreadContext.LOCKS_END, memory.plus(bytes));
        if (Build.IS_GUEST) {
            ThreadContext.set(context, ThreadContext.STACK_TOP, limit.plus(frames));
        }
    }

    /** As {@link #prepare}, for a thread whose stack will be the host's. Only its monitors need memory. */
    static boolean prepareGuest(Address context, Address frames) {
        Address bytes = frames.shiftRight(Build.ON_RTOS ? 3 : 1).and(-Monitors.ENTRY_BYTES).plus(Monitors.ENTRY_BYTES);
        Address memory = Platform.reserve(bytes);
        if (!memory.isZero()) {
            adopt(context, memory, bytes, memory, Address.zero());
        }
        return !memory.isZero();
    }

    /** Tells such a context where its frames may go. */
    static void borrow(Address context, Address limit, Address top) {
        ThreadContext.set(context, ThreadContext.STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.TRUE_STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.STACK_TOP, top);
    }

    /** Whether an address is in a thread's memory. Another thread may be giving the context a new stack. */
    static boolean holds(Address context, Address address) {
        Address start = ThreadContext.get(context, ThreadContext.STACK);
        Fences.acquire();
        boolean isInside = address.minus(start).isBelow(ThreadContext.get(context, ThreadContext.STACK_BYTES));
        Fences.acquire();
        return isInside && !start.isZero() && ThreadContext.get(context, ThreadContext.STACK).is(start);
    }

    /** The lowest address of the running thread's stack. */
    @Inline
    static Address bottom() {
        return Build.ON_RTOS ? RtosTasks.stackStart(RtosTasks.running()) : ThreadContext.load(ThreadContext.STACK);
    }

    /** Where the first frame goes. */
    static Address top(Address context) {
        return ThreadContext.get(context, Build.IS_GUEST ? ThreadContext.STACK_TOP : ThreadContext.LOCKS);
    }

    static void release(Address context) {
        Address bytes = ThreadContext.get(context, ThreadContext.STACK_BYTES);
        Address memory = ThreadContext.get(context, ThreadContext.STACK);
        if (Build.WITH_C) {
            CValues.reclaim(context);
            ThreadContext.set(context, ThreadContext.STACK, Address.zero());
        }
        Platform.release(memory, bytes);
    }
}
