package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** The PowerPC 750. A trap's cause is the number of its vector. */
@Uninterruptible
final class PowerPcCpu extends Cpu {
    private static final int MACHINE_CHECK = 2;
    private static final int DATA_ACCESS = 3;
    private static final int EXTERNAL = 5;
    private static final int ALIGNMENT = 6;
    private static final int PROGRAM = 7;
    private static final int DECREMENTER = 9;

    /** The power-saving mode in which the time base goes on. */
    private static final int DOZE = 1 << 23;

    @Override
    void start() {
        setOptions(options() | DOZE);
    }

    @Override
    boolean isFault(int cause) {
        return cause != EXTERNAL && cause != DECREMENTER;
    }

    @Override
    boolean isOwnTimer(int cause) {
        return cause == DECREMENTER;
    }

    @Override
    String describe(int cause) {
        return switch (cause) {
            case MACHINE_CHECK -> "machine check";
            case DATA_ACCESS -> "data access fault";
            case ALIGNMENT -> "alignment fault";
            case PROGRAM -> "illegal instruction or trap";
            default -> "exception";
        };
    }

    @Override
    int detail(int cause) {
        return cause == DATA_ACCESS || cause == ALIGNMENT ? dataAddress() : cause << 8;
    }

    @Extern(value = "cortado_read_special_19", leaf = true)
    private static native int dataAddress();

    @Extern(value = "cortado_read_special_1008", leaf = true)
    private static native int options();

    @Extern(value = "cortado_write_special_1008", leaf = true)
    private static native void setOptions(int options);
}
