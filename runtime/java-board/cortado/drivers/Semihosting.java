package cortado.drivers;

import cortado.hardware.Power;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Cpu;

/** Gives the exit status to a debugger or an emulator, on ARM or MIPS. */
public final class Semihosting implements Power {
    private static final boolean IS_MIPS = Build.ARCHITECTURE.equals("mips");

    private static final int MIPS_EXIT = 1;
    private static final int ARM_EXIT_EXTENDED = 0x20;
    private static final int APPLICATION_EXIT = 0x20026;

    public Semihosting() {}

    @Override
    public void off(int status) {
        if (IS_MIPS) {
            Cpu.semihost(MIPS_EXIT, Address.of(status));
        } else {
            Address reason = Address.onStack(8);
            reason.storeInt(0, APPLICATION_EXIT);
            reason.storeInt(4, status);
            Cpu.semihost(ARM_EXIT_EXTENDED, reason);
        }
    }
}
