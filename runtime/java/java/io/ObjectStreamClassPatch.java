package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Metadata;

@Patch
final class ObjectStreamClassPatch {
    @Replace
    private static void initNative() {}

    @Alias
    @Needs("serialization")
    static native ObjectStreamClass lookup(Class<?> type, boolean evenIfNotSerializable);

    @Replace
    private static boolean hasStaticInitializer(Class<?> type) {
        return Metadata.has(type, Metadata.HAS_INITIALIZER);
    }
}
