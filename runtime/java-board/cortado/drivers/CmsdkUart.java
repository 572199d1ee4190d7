package cortado.drivers;

import cortado.hardware.Console;
import cortado.hardware.Register;
import cortado.hardware.Settings;

/** The serial port of ARM's Cortex-M System Design Kit. {@code divisor} is its clock over the baud rate. */
public final class CmsdkUart implements Console {
    private static final int DATA = 0x00;
    private static final int STATE = 0x04;
    private static final int CONTROL = 0x08;
    private static final int DIVISOR = 0x10;

    private static final int NO_ROOM = 1;
    private static final int RECEIVED = 2;
    private static final int ENABLED_BOTH_WAYS = 3;

    private final long base = Settings.get("address");
    private final int divisor = (int) Settings.get("divisor");

    public CmsdkUart() {}

    @Override
    public void start() {
        Register.write32(base + DIVISOR, divisor);
        Register.write32(base + CONTROL, ENABLED_BOTH_WAYS);
    }

    @Override
    public boolean offer(byte value) {
        if ((Register.read32(base + STATE) & NO_ROOM) != 0) {
            return false;
        }
        Register.write32(base + DATA, value & 0xff);
        return true;
    }

    @Override
    public int poll() {
        return (Register.read32(base + STATE) & RECEIVED) == 0 ? -1 : Register.read32(base + DATA) & 0xff;
    }
}
