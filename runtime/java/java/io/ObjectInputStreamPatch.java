package java.io;

import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class ObjectInputStreamPatch {
    @Replace
    @Needs("deserialization")
    private static ClassLoader latestUserDefinedLoader() {
        return ClassLoader.getSystemClassLoader();
    }
}
