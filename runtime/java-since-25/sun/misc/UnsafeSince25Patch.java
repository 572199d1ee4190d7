package sun.misc;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class UnsafeSince25Patch {
    /** The JVM walks the stack, to warn that the caller uses a method that is to be removed. */
    @Replace
    private static void beforeMemoryAccess() {}
}
