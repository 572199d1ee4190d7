package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;
import cortado.runtime.Parts;
import java.lang.ref.SoftReference;
import jdk.internal.misc.Unsafe;

@Patch
final class Class$AtomicPatch {
    @Alias private static Unsafe unsafe;
    @Alias private static long reflectionDataOffset;

    private Class$AtomicPatch() {}

    /** An open program has many large classes. On a board it remembers no members, so that they all stay in ROM. */
    @Replace
    static boolean casReflectionData(Class<?> type, SoftReference<?> old, SoftReference<?> fresh) {
        return Build.ON_BOARD && Parts.open() || unsafe.compareAndSetReference(type, reflectionDataOffset, old, fresh);
    }
}
