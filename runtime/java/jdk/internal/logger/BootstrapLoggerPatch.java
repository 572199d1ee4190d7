package jdk.internal.logger;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** A program has no phase of booting in which messages must wait, so the machinery for that stays out. */
@Patch
final class BootstrapLoggerPatch {
    @Replace
    public static boolean useLazyLoggers() {
        return false;
    }

    @Replace
    static void ensureBackendDetected() {}
}
