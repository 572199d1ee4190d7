package cortado.drivers;

import cortado.hardware.Register;
import cortado.hardware.Settings;
import cortado.hardware.Timer;

/**
 * The timer of every Cortex-M, on the CPU's clock. Its one counter of 24 bits is both the clock and the alarm, so
 * each alarm restarts it, and the clock loses the two or three cycles that this takes.
 */
public final class SysTick implements Timer {
    private static final long CONTROL = 0xe000e010L;
    private static final long RELOAD = 0xe000e014L;
    private static final long CURRENT = 0xe000e018L;

    private static final int RUNNING_WITH_INTERRUPTS = 7;

    /** Reading the control register clears it. */
    private static final int REACHED_ZERO = 1 << 16;

    private static final int WRAP = 1 << 24;

    /** Time enough to set the next reload before the counter gets there. */
    private static final int LEAST_TICKS = 128;

    private final int frequency = (int) Settings.get("frequency");

    /** The ticks that were left until zero when they were last counted, and those counted but not yet reported. */
    private int left;

    private int counted;

    public SysTick() {}

    @Override
    public void start() {
        Register.write32(RELOAD, WRAP - 1);
        Register.write32(CONTROL, RUNNING_WITH_INTERRUPTS);
        restart(WRAP - 1);
    }

    @Override
    public int frequency() {
        return frequency;
    }

    @Override
    public int line() {
        return NO_LINE;
    }

    @Override
    public int elapsed() {
        int ticks = counted + advance();
        counted = 0;
        return ticks;
    }

    @Override
    public void setAlarm(int ticks) {
        counted += advance();
        restart(ticks < LEAST_TICKS ? LEAST_TICKS : ticks < WRAP ? ticks : WRAP - 1);
    }

    private int advance() {
        int before = left;
        left = Register.read32(CURRENT);
        if ((Register.read32(CONTROL) & REACHED_ZERO) != 0) {
            before += WRAP;
            left = (Register.read32(CURRENT) - 1 & WRAP - 1) + 1;
        }
        return before - left;
    }

    /** Counts down from here once, and after that from the top, so that a late interrupt loses no time. */
    private void restart(int ticks) {
        Register.write32(RELOAD, ticks);
        int last = Register.read32(CURRENT);
        Register.write32(CURRENT, 0);
        counted += last < left ? left - last : 0;
        while (Register.read32(CURRENT) == 0) {}
        Register.write32(RELOAD, WRAP - 1);
        left = ticks + 1;
    }
}
