package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** A classic ARM, such as the ARM926. A trap's cause is the number of its vector. */
@Uninterruptible
final class ArmCpu extends Cpu {
    private static final int UNDEFINED = 1;
    private static final int SUPERVISOR_CALL = 2;
    private static final int PREFETCH_ABORT = 3;
    private static final int DATA_ABORT = 4;
    private static final int INTERRUPT = 6;

    @Override
    boolean isFault(int cause) {
        return cause != INTERRUPT;
    }

    @Override
    String describe(int cause) {
        return switch (cause) {
            case UNDEFINED -> "undefined instruction";
            case SUPERVISOR_CALL -> "supervisor call";
            case PREFETCH_ABORT -> "prefetch abort";
            case DATA_ABORT -> "data abort";
            default -> "fast interrupt";
        };
    }

    @Override
    int detail(int cause) {
        return cause == DATA_ABORT ? faultAddress() : 0;
    }

    @Extern(value = "cortado_read_special_6", leaf = true)
    private static native int faultAddress();
}
