package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** A task that spun would keep a less urgent holder from the CPU. So all are one lock of the RTOS, which nests. */
@Patch
@Uninterruptible
final class SpinLockOnRtosPatch extends Futex {
    private SpinLockOnRtosPatch() {}

    @Replace
    @Inline
    void lock() {
        RtosPort.lock(RtosPort.BRIEF_LOCK);
    }

    @Replace
    @Inline
    void unlock() {
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
    }
}
