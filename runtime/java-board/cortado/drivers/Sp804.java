package cortado.drivers;

import cortado.hardware.Register;
import cortado.hardware.Settings;
import cortado.hardware.WrappingTimer;

/** ARM's SP804 pair of timers. The first is the alarm, and the second the clock. */
public final class Sp804 extends WrappingTimer {
    private static final int LOAD = 0x00;
    private static final int VALUE = 0x04;
    private static final int CONTROL = 0x08;
    private static final int END_INTERRUPT = 0x0c;
    private static final int SECOND_TIMER = 0x20;

    private static final int RUNNING_IN_32_BITS = 0x82;
    private static final int ONCE_WITH_INTERRUPT = 0x21;

    private final long base = Settings.get("address");
    private final int line = (int) Settings.get("line");

    public Sp804() {
        super((int) Settings.get("frequency"), 32);
    }

    @Override
    public void start() {
        Register.write32(base + SECOND_TIMER + CONTROL, RUNNING_IN_32_BITS);
        Register.write32(base + SECOND_TIMER + LOAD, -1);
        super.start();
    }

    @Override
    public int line() {
        return line;
    }

    @Override
    protected int count() {
        return ~Register.read32(base + SECOND_TIMER + VALUE);
    }

    @Override
    protected void startAlarm(int ticks) {
        Register.write32(base + END_INTERRUPT, 0);
        Register.write32(base + LOAD, ticks);
        Register.write32(base + CONTROL, RUNNING_IN_32_BITS | ONCE_WITH_INTERRUPT);
    }
}
