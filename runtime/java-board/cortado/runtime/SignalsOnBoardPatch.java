package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** No signal ever comes. */
@Patch
final class SignalsOnBoardPatch {
    private SignalsOnBoardPatch() {}

    @Replace
    @Uninterruptible
    public static int set(int signal, int how) {
        return Signals.DEFAULT;
    }
}
