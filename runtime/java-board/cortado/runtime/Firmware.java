package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Uninterruptible;

/** What a board and an RTOS share, where their patches cannot hold it. */
@Uninterruptible
final class Firmware {
    /** Room below a stack's limit to make a StackOverflowError. */
    static final int STACK_MARGIN = 256;

    /** Thrown when there is no room even to say where a stack overflowed. */
    static final StackOverflowError STACK_OVERFLOW = new StackOverflowError();

    /** The end of an empty list of words. */
    static final long[] NO_ENVIRONMENT = {0};

    private static final int PUSHED_BY_TRAP = 64;

    /** C checks no stack, and may be called at the limit. */
    private static final int SHARE_OF_C = Build.WITH_C ? 512 : 0;

    /** The build counts the helpers that the JIT's code calls, but cannot see the frame that calls them. */
    private static final int SHARE_OF_JIT = Build.HAS_JIT ? JitHelpers.LARGEST_FRAME : 0;

    /** Where Linux stands in for an RTOS, the build does not count frames, and the C library's are large. */
    private static final int SIMULATED_RESERVE = 32 << 10;

    private Firmware() {}

    /** There are no guard pages. The build finds how far code can go past the limit, and each stack leaves that much. */
    static Address stackReserve() {
        return Build.BARE_METAL
                ? uncheckedBytes().plus(STACK_MARGIN + PUSHED_BY_TRAP + SHARE_OF_C + SHARE_OF_JIT)
                : Address.of(SIMULATED_RESERVE);
    }

    /** A multiple of 16. */
    @AddressOf("cortado_unchecked_stack")
    private static native Address uncheckedBytes();
}
