package cortado.drivers;

import cortado.annotation.Extern;
import cortado.hardware.Settings;
import cortado.hardware.WrappingTimer;

/** The time base and the decrementer of a PowerPC. */
public final class Decrementer extends WrappingTimer {
    public Decrementer() {
        super((int) Settings.get("frequency"), 32);
    }

    @Override
    public int line() {
        return NO_LINE;
    }

    @Override
    protected int count() {
        return readTimeBase();
    }

    @Override
    protected void startAlarm(int ticks) {
        writeDecrementer(ticks);
    }

    @Extern(value = "cortado_read_special_268", leaf = true)
    private static native int readTimeBase();

    @Extern(value = "cortado_write_special_22", leaf = true)
    private static native void writeDecrementer(int value);
}
