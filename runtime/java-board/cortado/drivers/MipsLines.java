package cortado.drivers;

import cortado.annotation.Extern;
import cortado.hardware.InterruptController;

/** The eight interrupt lines of a MIPS CPU itself. The highest goes first. */
public final class MipsLines implements InterruptController {
    /** Where they are in both Status and Cause. */
    private static final int FIRST_BIT = 8;

    public MipsLines() {}

    @Override
    public void enable(int line) {
        writeStatus(readStatus() | 1 << FIRST_BIT + line);
    }

    @Override
    public void disable(int line) {
        writeStatus(readStatus() & ~(1 << FIRST_BIT + line));
    }

    @Override
    public int accept(int cause) {
        int pending = (cause & readStatus()) >> FIRST_BIT & 0xff;
        return pending == 0 ? NONE : 31 - Integer.numberOfLeadingZeros(pending);
    }

    @Extern(value = "cortado_read_special_12", leaf = true)
    private static native int readStatus();

    @Extern(value = "cortado_write_special_12", leaf = true)
    private static native void writeStatus(int value);
}
