package cortado.drivers;

import cortado.hardware.Power;
import cortado.hardware.Register;
import cortado.hardware.Settings;

/** QEMU's {@code pvpanic-pci} device, in a {@code slot} of a PReP machine. QEMU ends with status 0. */
public final class PciPanic extends IsaDevice implements Power {
    // The bridge's registers are little-endian.
    private static final long CONFIGURATION_ADDRESS = 0x80000cf8L;
    private static final long CONFIGURATION_DATA = 0x80000cfcL;
    private static final long PCI_MEMORY = 0xc0000000L;

    private static final int COMMAND = 0x04;
    private static final int FIRST_BASE = 0x10;
    private static final int DECODES_MEMORY = 2;
    private static final int PLACE = 0x01000000;
    private static final int PANICKED = 1;

    private final int slot = (int) Settings.get("slot");

    public PciPanic() {}

    @Override
    public void off(int status) {
        configure(FIRST_BASE, PLACE);
        configure(COMMAND, DECODES_MEMORY);
        write(PCI_MEMORY + PLACE, PANICKED);
    }

    private void configure(int register, int value) {
        Register.write32(CONFIGURATION_ADDRESS, Integer.reverseBytes(1 << 31 | slot << 11 | register));
        Register.fence();
        Register.write32(CONFIGURATION_DATA, Integer.reverseBytes(value));
        Register.fence();
    }
}
