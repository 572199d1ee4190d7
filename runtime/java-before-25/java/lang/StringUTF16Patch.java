package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;

@Patch
final class StringUTF16Patch {
    @Replace
    private static boolean isBigEndian() {
        return Build.BIG_ENDIAN;
    }
}
