import cortado.hardware.Console;
import cortado.hardware.Register;
import cortado.hardware.Settings;

/** A Stellaris serial port that ends lines as a terminal wants them. */
public final class CrLfUart implements Console {
    private static final int NOTHING_RECEIVED = 1 << 4;
    private static final int NO_ROOM = 1 << 5;

    private final Register data = new Register(Settings.get("address"));
    private final Register flags = new Register(Settings.get("address") + 0x18);
    private boolean hasReturned;

    @Override
    public boolean offer(byte value) {
        if ((flags.get() & NO_ROOM) != 0) {
            return false;
        }
        hasReturned = value == '\n' && !hasReturned;
        data.set(hasReturned ? '\r' : value & 0xff);
        return !hasReturned;
    }

    @Override
    public int poll() {
        return (flags.get() & NOTHING_RECEIVED) != 0 ? -1 : data.get() & 0xff;
    }
}
