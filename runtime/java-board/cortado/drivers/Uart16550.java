package cortado.drivers;

import cortado.hardware.Console;
import cortado.hardware.Settings;

/**
 * The 16550 serial port. Its registers are {@code stride} bytes apart. {@code divisor} sets the baud rate: it is a
 * sixteenth of the port's clock over that rate.
 */
public final class Uart16550 extends IsaDevice implements Console {
    private static final int DATA = 0;
    private static final int INTERRUPTS = 1;
    private static final int FORMAT = 3;
    private static final int STATUS = 5;

    /** While it is set, the first two registers hold the divisor. */
    private static final int DIVISOR_ACCESS = 0x80;

    private static final int EIGHT_BITS = 3;
    private static final int RECEIVED = 1;
    private static final int HAS_ROOM = 0x20;

    private final long base = Settings.get("address");
    private final int stride = (int) Settings.get("stride", 1);
    private final int divisor = (int) Settings.get("divisor", 0);

    public Uart16550() {}

    @Override
    public void start() {
        if (divisor != 0) {
            write(base + FORMAT * stride, DIVISOR_ACCESS);
            write(base, divisor);
            write(base + stride, divisor >> 8);
        }
        write(base + FORMAT * stride, EIGHT_BITS);
        write(base + INTERRUPTS * stride, 0);
    }

    @Override
    public boolean offer(byte value) {
        if ((read(base + STATUS * stride) & HAS_ROOM) == 0) {
            return false;
        }
        write(base + DATA, value);
        return true;
    }

    @Override
    public int poll() {
        return (read(base + STATUS * stride) & RECEIVED) == 0 ? -1 : read(base + DATA);
    }
}
