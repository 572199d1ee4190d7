package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** The JDK finds its counter by reflection. */
@Patch(replacesInitializer = true)
final class Thread$ThreadNumberingPatch {
    @Alias private static volatile int next;

    @Replace
    static synchronized int next() {
        return next++;
    }
}
