package jdk.internal.misc;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class ScopedMemoryAccessPatch {
    @Replace
    private static void registerNatives() {}
}
