package cortado.drivers;

import cortado.hardware.InterruptController;
import cortado.hardware.Register;
import cortado.hardware.Settings;

/** ARM's PL190 interrupt controller, without its vectors. The lowest line goes first. */
public final class Pl190 implements InterruptController {
    private static final int PENDING = 0x00;
    private static final int ENABLE = 0x10;
    private static final int DISABLE = 0x14;

    private final long base = Settings.get("address");

    public Pl190() {}

    @Override
    public void start() {
        Register.write32(base + DISABLE, -1);
    }

    @Override
    public void enable(int line) {
        Register.write32(base + ENABLE, 1 << line);
    }

    @Override
    public void disable(int line) {
        Register.write32(base + DISABLE, 1 << line);
    }

    @Override
    public int accept(int cause) {
        int pending = Register.read32(base + PENDING);
        return pending == 0 ? NONE : Integer.numberOfTrailingZeros(pending);
    }
}
