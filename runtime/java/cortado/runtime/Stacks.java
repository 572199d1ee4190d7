package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Uninterruptible;

/**
 * The memory of one thread. It costs nothing until it is touched.
 *
 * <pre>
 * | guard | reserve | frames, from the right | held monitors, from the left |
 * </pre>
 */
@Uninterruptible
final class Stacks {
    static final long MAIN_BYTES = Build.STACK_SIZE == 0 ? 8 << 20 : Build.STACK_SIZE;
    static final long USUAL_BYTES = Build.STACK_SIZE == 0 ? WORD_BYTES << 18 : Build.STACK_SIZE;

    /** Below the limit: for methods without a check, the collector, and making a StackOverflowError. */
    private static final int RESERVE = 128 << 10;

    private static final int GUARD = Platform.LARGEST_PAGE;

    private Stacks() {}

    /** Clears a context, and gives it a stack. Tells whether there was room. */
    static boolean prepare(Address context, Address wanted) {
        Address frames = Platform.wholePages(wanted);
        Address bytes = frames.plus(frames.shiftRight(1)).plus(GUARD + RESERVE);
        Address memory = bytes.isBelow(wanted) ? Address.zero() : Platform.reserve(bytes);
        if (memory.isZero()) {
            return false;
        }
        Platform.forbid(memory, Address.of(GUARD));
        Memory.fillWords(context, context.plus(ThreadContext.BYTES), Address.zero());
        Address limit = memory.plus(GUARD + RESERVE);
        ThreadContext.set(context, ThreadContext.SELF, context);
        ThreadContext.set(context, ThreadContext.STACK, memory);
        ThreadContext.set(context, ThreadContext.STACK_BYTES, bytes);
        ThreadContext.set(context, ThreadContext.STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.TRUE_STACK_LIMIT, limit);
        ThreadContext.set(context, ThreadContext.LOCKS, limit.plus(frames));
        ThreadContext.set(context, ThreadContext.LOCKS_TOP, limit.plus(frames));
        ThreadContext.set(context, ThreadContext.LOCKS_END, memory.plus(bytes));
        return true;
    }

    /** Where the first frame goes. */
    static Address top(Address context) {
        return ThreadContext.get(context, ThreadContext.LOCKS);
    }

    static void release(Address context) {
        Address bytes = ThreadContext.get(context, ThreadContext.STACK_BYTES);
        Platform.release(ThreadContext.get(context, ThreadContext.STACK), bytes);
    }
}
