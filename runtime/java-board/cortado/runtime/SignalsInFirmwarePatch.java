package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** No signal ever comes. */
@Patch
final class SignalsInFirmwarePatch {
    private SignalsInFirmwarePatch() {}

    @Replace
    @Uninterruptible
    public static int set(int signal, int how) {
        return Signals.DEFAULT;
    }
}
