package cortado.drivers;

import cortado.hardware.Power;
import cortado.hardware.Settings;

/** QEMU's {@code isa-debug-exit} device. QEMU ends with twice the status, plus one. */
public final class DebugExit extends IsaDevice implements Power {
    private final long address = Settings.get("address");

    public DebugExit() {}

    @Override
    public void off(int status) {
        write(address, status);
    }
}
