package jdk.internal.misc;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** Streams lock their monitors. The JDK avoids that only so that a virtual thread can leave its carrier. */
@Patch(replacesInitializer = true)
final class InternalLockPatch {
    @Replace
    public static InternalLock newLockOrNull() {
        return null;
    }

    @Replace
    public static Object newLockOr(Object object) {
        return object;
    }
}
