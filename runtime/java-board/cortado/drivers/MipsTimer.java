package cortado.drivers;

import cortado.annotation.Extern;
import cortado.hardware.Settings;
import cortado.hardware.WrappingTimer;

/** The Count and Compare registers of a MIPS CPU. */
public final class MipsTimer extends WrappingTimer {
    private final int line = (int) Settings.get("line", 7);

    public MipsTimer() {
        super((int) Settings.get("frequency"), 32);
    }

    @Override
    public int line() {
        return line;
    }

    @Override
    protected int count() {
        return readCount();
    }

    /** The alarm comes only when the two are equal, so one that is set too late is set again, further ahead. */
    @Override
    protected void startAlarm(int ticks) {
        for (int slack = 8; ; slack *= 2) {
            int due = readCount() + (ticks < slack ? slack : ticks);
            writeCompare(due);
            if (due - readCount() > 0) {
                return;
            }
        }
    }

    @Extern(value = "cortado_read_special_9", leaf = true)
    private static native int readCount();

    @Extern(value = "cortado_write_special_11", leaf = true)
    private static native void writeCompare(int value);
}
