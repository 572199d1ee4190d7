package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** MIPS32. A trap's cause is the Cause register. */
@Uninterruptible
final class MipsCpu extends Cpu {
    private static final int LAST_ADDRESS_FAULT = 5;

    @Override
    boolean isFault(int cause) {
        return code(cause) != 0;
    }

    @Override
    String describe(int cause) {
        return switch (code(cause)) {
            case 1, 2, 3 -> "unmapped address";
            case 4, 5 -> "address error";
            case 6, 7 -> "bus error";
            case 10, 11 -> "undefined instruction";
            default -> "exception";
        };
    }

    @Override
    int detail(int cause) {
        return code(cause) <= LAST_ADDRESS_FAULT ? badAddress() : cause;
    }

    private static int code(int cause) {
        return cause >> 2 & 31;
    }

    @Extern(value = "cortado_read_special_8", leaf = true)
    private static native int badAddress();
}
