package cortado.drivers;

import cortado.hardware.Port;
import cortado.hardware.WrappingTimer;

/** The PC's interval timer. Channel 0 is the alarm, and channel 2, without its speaker, is the clock. */
public final class Pit8254 extends WrappingTimer {
    private static final int FREQUENCY = 1_193_182;

    private static final int ALARM = 0x40;
    private static final int CLOCK = 0x42;
    private static final int COMMAND = 0x43;
    private static final int SPEAKER = 0x61;

    private static final int ALARM_ONCE = 0x30;
    private static final int CLOCK_REPEATS = 0xb4;
    private static final int HOLD_CLOCK = 0x80;
    private static final int CLOCK_RUNS = 1;

    public Pit8254() {
        super(FREQUENCY, 16);
    }

    @Override
    public void start() {
        Port.write8(SPEAKER, CLOCK_RUNS);
        load(CLOCK_REPEATS, CLOCK, 0);
        super.start();
    }

    @Override
    public int line() {
        return 0;
    }

    @Override
    protected int count() {
        Port.write8(COMMAND, HOLD_CLOCK);
        return -(Port.read8(CLOCK) | Port.read8(CLOCK) << 8);
    }

    @Override
    protected void startAlarm(int ticks) {
        load(ALARM_ONCE, ALARM, ticks);
    }

    private static void load(int command, int channel, int ticks) {
        Port.write8(COMMAND, command);
        Port.write8(channel, ticks);
        Port.write8(channel, ticks >> 8);
    }
}
