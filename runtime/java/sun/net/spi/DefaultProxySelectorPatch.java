package sun.net.spi;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class DefaultProxySelectorPatch {
    /** Tells whether a desktop's settings can be read. */
    @Replace
    private static boolean init() {
        return false;
    }
}
