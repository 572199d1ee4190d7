package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** A board has no guard pages. The build finds how far code can go past the limit, and each stack leaves that much. */
@Patch
@Uninterruptible
final class StacksOnBoardPatch {
    /** Also below the limit: room to make a StackOverflowError, and for what an interrupt pushes. */
    static final int MARGIN = 256;

    private static final int PUSHED_BY_TRAP = 64;

    private StacksOnBoardPatch() {}

    @Replace
    static boolean prepare(Address context, Address wanted) {
        Address memory = Ram.take(bytesFor(wanted));
        if (!memory.isZero()) {
            divide(context, memory, wanted);
        }
        return !memory.isZero();
    }

    static Address bytesFor(Address frames) {
        Address monitors = Parts.threads() || Parts.lockOwners() ? frames.shiftRight(3) : Address.zero();
        return Ram.rounded(reserve().plus(Ram.rounded(frames)).plus(monitors));
    }

    static void divide(Address context, Address memory, Address frames) {
        Stacks.adopt(context, memory, bytesFor(frames), memory.plus(reserve()), Ram.rounded(frames));
    }

    static Address reserve() {
        return uncheckedBytes().plus(MARGIN + PUSHED_BY_TRAP);
    }

    /** A multiple of 16. */
    @AddressOf("cortado_unchecked_stack")
    private static native Address uncheckedBytes();
}
