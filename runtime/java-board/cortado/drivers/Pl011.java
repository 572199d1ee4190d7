package cortado.drivers;

import cortado.hardware.Console;
import cortado.hardware.Register;
import cortado.hardware.Settings;

/** ARM's PL011 serial port. {@code divisor} sets the baud rate: it is four times the port's clock over that rate. */
public final class Pl011 implements Console {
    private static final int DATA = 0x00;
    private static final int FLAGS = 0x18;
    private static final int WHOLE_DIVISOR = 0x24;
    private static final int FRACTION_DIVISOR = 0x28;
    private static final int FORMAT = 0x2c;
    private static final int CONTROL = 0x30;

    private static final int NOTHING_RECEIVED = 1 << 4;
    private static final int NO_ROOM = 1 << 5;
    private static final int EIGHT_BITS_AND_QUEUES = 0x70;
    private static final int ENABLED_BOTH_WAYS = 0x301;

    private final long base = Settings.get("address");
    private final int divisor = (int) Settings.get("divisor", 0);

    public Pl011() {}

    @Override
    public void start() {
        if (divisor != 0) {
            Register.write32(base + WHOLE_DIVISOR, divisor >> 6);
            Register.write32(base + FRACTION_DIVISOR, divisor & 63);
        }
        Register.write32(base + FORMAT, EIGHT_BITS_AND_QUEUES);
        Register.write32(base + CONTROL, ENABLED_BOTH_WAYS);
    }

    @Override
    public boolean offer(byte value) {
        if ((Register.read32(base + FLAGS) & NO_ROOM) != 0) {
            return false;
        }
        Register.write32(base + DATA, value & 0xff);
        return true;
    }

    @Override
    public int poll() {
        return (Register.read32(base + FLAGS) & NOTHING_RECEIVED) != 0 ? -1 : Register.read32(base + DATA) & 0xff;
    }
}
