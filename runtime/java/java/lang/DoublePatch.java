package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import jdk.internal.math.HexFloats;

@Patch
final class DoublePatch {
    @Replace
    public static String toHexString(double value) {
        return HexFloats.print(value);
    }
}
