package java.io;

import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;
import cortado.runtime.StackTraces;

@Patch
final class ObjectInputStreamPatch {
    @Replace
    @Needs("deserialization")
    private static ClassLoader latestUserDefinedLoader() {
        Class<?> loaded = Build.LOADS_CLASSES ? StackTraces.latestLoadedClass() : null;
        return loaded != null ? loaded.getClassLoader() : ClassLoader.getSystemClassLoader();
    }
}
