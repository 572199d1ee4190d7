package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;

@Patch
final class ObjectStreamClassPatch {
    @Replace
    private static void initNative() {}

    @Alias
    @Needs("serialization")
    static native ObjectStreamClass lookup(Class<?> type, boolean evenIfNotSerializable);

    /** Only the default version number needs this, and that is a hash of all the members. */
    @Replace
    private static boolean hasStaticInitializer(Class<?> type) {
        if (!Metadata.has(type, Metadata.ALL_METHODS)) {
            throw Classes.leftOut("the serial form of", type);
        }
        Classes.initialize(type);
        return Metadata.has(type, Metadata.HAS_INITIALIZER);
    }
}
