package jdk.internal.util;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;

/** Writes digits as array elements, which the compiler can also do at build time, and not through {@code Unsafe}. */
@Patch
final class DecimalDigitsPatch {
    @Replace
    private static void uncheckedPutCharLatin1(byte[] text, int index, int unit) {
        text[index] = (byte) unit;
    }

    @Replace
    private static void uncheckedPutCharUTF16(byte[] text, int index, int unit) {
        text[2 * index] = (byte) (Build.BIG_ENDIAN ? unit >> 8 : unit);
        text[2 * index + 1] = (byte) (Build.BIG_ENDIAN ? unit : unit >> 8);
    }
}
