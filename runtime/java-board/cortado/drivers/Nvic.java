package cortado.drivers;

import cortado.hardware.InterruptController;
import cortado.hardware.Register;

/** The interrupt controller of every Cortex-M. All lines keep one priority, so handlers do not nest. */
public final class Nvic implements InterruptController {
    private static final long ENABLE = 0xe000e100L;
    private static final long DISABLE = 0xe000e180L;
    private static final int FIRST_VECTOR = 16;

    public Nvic() {}

    @Override
    public void enable(int line) {
        Register.write32(ENABLE + 4 * (line >> 5), 1 << line);
    }

    @Override
    public void disable(int line) {
        Register.write32(DISABLE + 4 * (line >> 5), 1 << line);
        Register.fence();
    }

    @Override
    public int accept(int cause) {
        return cause - FIRST_VECTOR;
    }
}
