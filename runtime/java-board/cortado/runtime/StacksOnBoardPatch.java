package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** Each stack is a block of {@link Ram}. */
@Patch
@Uninterruptible
final class StacksOnBoardPatch {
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
        return Ram.rounded(Firmware.stackReserve().plus(Ram.rounded(frames)).plus(monitors));
    }

    static void divide(Address context, Address memory, Address frames) {
        Stacks.adopt(context, memory, bytesFor(frames), memory.plus(Firmware.stackReserve()), Ram.rounded(frames));
    }
}
