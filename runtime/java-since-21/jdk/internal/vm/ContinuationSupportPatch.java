package jdk.internal.vm;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** Without continuations, the JDK runs each virtual thread as a platform thread. */
@Patch
final class ContinuationSupportPatch {
    @Replace
    private static boolean isSupported0() {
        return false;
    }
}
