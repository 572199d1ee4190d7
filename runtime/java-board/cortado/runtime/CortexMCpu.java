package cortado.runtime;

import cortado.annotation.Uninterruptible;

/** ARMv7-M. A trap's cause is its exception number. */
@Uninterruptible
final class CortexMCpu extends Cpu {
    private static final int SYSTEM_TICK = 15;

    /** Every fault becomes a hard fault, and this register says what it was. */
    private static final int FAULT_STATUS = 0xe000ed28;

    private static final int USAGE_FAULTS = 0xffff0000;

    @Override
    boolean isFault(int cause) {
        return cause < SYSTEM_TICK;
    }

    @Override
    boolean isOwnTimer(int cause) {
        return cause == SYSTEM_TICK;
    }

    @Override
    String describe(int cause) {
        return (detail(cause) & USAGE_FAULTS) != 0 ? "usage fault" : "bus or memory fault";
    }

    @Override
    int detail(int cause) {
        return Address.of(FAULT_STATUS).loadVolatileInt(0);
    }
}
