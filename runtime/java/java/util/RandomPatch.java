package java.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;

/** The JDK's initialiser finds the seed's offset by reflection, which would keep it from running at build time. */
@Patch
final class RandomPatch {
    @Redirect("java.lang.Class.getDeclaredField")
    private static Field noField(Class<?> holder, String name) {
        return null;
    }

    @Redirect("jdk.internal.misc.Unsafe.objectFieldOffset")
    private static long offsetOfSeed(Unsafe unsafe, Field none) {
        return unsafe.objectFieldOffset(Random.class, "seed");
    }
}
