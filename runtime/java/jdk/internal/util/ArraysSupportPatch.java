package jdk.internal.util;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class ArraysSupportPatch {
    /** Leaves every element to the caller's own loop, which suits any CPU and also runs at build time. */
    @Replace
    public static int vectorizedMismatch(Object a, long aOffset, Object b, long bOffset, int length, int shift) {
        return ~length;
    }
}
