package cortado.drivers;

import cortado.hardware.Driver;
import cortado.hardware.Port;
import cortado.hardware.Register;
import cortado.runtime.Build;

/** A device of the PC's kind, with registers of one byte. On x86, an address below 65,536 is a port. */
abstract class IsaDevice implements Driver {
    private static final boolean HAS_PORTS = Build.ARCHITECTURE.equals("x86");
    private static final int PORTS = 1 << 16;

    IsaDevice() {}

    static int read(long address) {
        return HAS_PORTS && address < PORTS ? Port.read8((int) address) : Register.read8(address);
    }

    static void write(long address, int value) {
        if (HAS_PORTS && address < PORTS) {
            Port.write8((int) address, value);
        } else {
            Register.write8(address, value);
            Register.fence();
        }
    }
}
