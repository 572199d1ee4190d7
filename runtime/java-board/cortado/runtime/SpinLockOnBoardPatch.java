package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** Only an interrupt handler can come between uninterruptible instructions, so a lock masks them. */
@Patch
@Uninterruptible
final class SpinLockOnBoardPatch extends Futex {
    private SpinLockOnBoardPatch() {}

    @Replace
    @Inline
    void lock() {
        if (Parts.interrupts()) {
            set(Cpu.mask() ? 1 : 0);
        }
    }

    @Replace
    @Inline
    void unlock() {
        Cpu.restore(Parts.interrupts() && get() != 0);
    }
}
