package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

@Patch
final class FailuresInFirmwarePatch {
    private FailuresInFirmwarePatch() {}

    /** The checks stay on while the error is made, with a limit that is only a little lower. */
    @Replace
    @Cold
    @NoStackCheck
    static void stackOverflow() {
        Address limit = ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT);
        if (Parts.threads() && limit.isBelow(Address.onStack(8))) {
            Safepoints.poll();
            return;
        }
        if (limit.isBelow(Stacks.bottom().plus(Firmware.stackReserve()))) {
            throw Firmware.STACK_OVERFLOW;
        }
        moveLimit(limit.minus(Firmware.STACK_MARGIN));
        try {
            throw new StackOverflowError();
        } finally {
            moveLimit(limit);
        }
    }

    /** An interrupt may just have asked for a poll, so with threads there is always one. */
    @Uninterruptible
    private static void moveLimit(Address limit) {
        ThreadContext.store(ThreadContext.TRUE_STACK_LIMIT, limit);
        ThreadContext.store(ThreadContext.STACK_LIMIT, Parts.threads() ? Address.of(-1) : limit);
    }
}
