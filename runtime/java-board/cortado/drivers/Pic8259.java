package cortado.drivers;

import cortado.hardware.InterruptController;
import cortado.hardware.Settings;
import cortado.runtime.Build;

/** The PC's pair of 8259 interrupt controllers. {@code address} is that of port 0. */
public final class Pic8259 extends IsaDevice implements InterruptController {
    /** An x86 asks for the line itself, and takes it as a vector. */
    private static final boolean CPU_ACCEPTS = Build.ARCHITECTURE.equals("x86");

    private static final int FIRST = 0x20;
    private static final int SECOND = 0xa0;
    private static final int FIRST_VECTOR = 32;

    /** The line of the first that the second is on. */
    private static final int CASCADE = 2;

    private static final int BEGIN = 0x11;
    private static final int FOR_8086 = 1;
    private static final int END_INTERRUPT = 0x20;
    private static final int READ_IN_SERVICE = 0x0b;
    private static final int POLL = 0x0c;
    private static final int HAS_REQUEST = 0x80;

    private final long base = Settings.get("address", 0);
    private int enabled;

    public Pic8259() {}

    @Override
    public void start() {
        begin(base + FIRST, FIRST_VECTOR, 1 << CASCADE);
        begin(base + SECOND, FIRST_VECTOR + 8, CASCADE);
        setEnabled(0);
    }

    @Override
    public void enable(int line) {
        setEnabled(enabled | 1 << line);
    }

    @Override
    public void disable(int line) {
        setEnabled(enabled & ~(1 << line));
    }

    @Override
    public int accept(int cause) {
        int first = CPU_ACCEPTS ? inService(base + FIRST) : poll(base + FIRST);
        if (first != CASCADE) {
            return first;
        }
        int second = CPU_ACCEPTS ? inService(base + SECOND) : poll(base + SECOND);
        if (second == NONE) {
            finish(CASCADE);
            return NONE;
        }
        return 8 + second;
    }

    @Override
    public void finish(int line) {
        if (line >= 8) {
            write(base + SECOND, END_INTERRUPT);
        }
        write(base + FIRST, END_INTERRUPT);
    }

    private void setEnabled(int lines) {
        enabled = lines;
        write(base + FIRST + 1, ~(lines | 1 << CASCADE));
        write(base + SECOND + 1, ~lines >> 8);
    }

    private static void begin(long chip, int vector, int cascade) {
        write(chip, BEGIN);
        write(chip + 1, vector);
        write(chip + 1, cascade);
        write(chip + 1, FOR_8086);
    }

    /** A request that has gone away still gives a vector, but is not in service. */
    private static int inService(long chip) {
        write(chip, READ_IN_SERVICE);
        int lines = read(chip);
        return lines == 0 ? NONE : Integer.numberOfTrailingZeros(lines);
    }

    private static int poll(long chip) {
        write(chip, POLL);
        int answer = read(chip);
        return (answer & HAS_REQUEST) == 0 ? NONE : answer & 7;
    }
}
