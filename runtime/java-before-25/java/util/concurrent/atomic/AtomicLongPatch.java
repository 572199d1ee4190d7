package java.util.concurrent.atomic;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class AtomicLongPatch {
    @Replace
    private static boolean VMSupportsCS8() {
        return true;
    }
}
