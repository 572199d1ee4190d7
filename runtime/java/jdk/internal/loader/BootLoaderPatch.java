package jdk.internal.loader;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch(replacesInitializer = true)
final class BootLoaderPatch {
    /** What the JDK has in its C libraries is in the overlay. */
    @Replace
    public static void loadLibrary(String name) {}
}
