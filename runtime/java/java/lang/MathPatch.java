package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.math.ExactArithmetic;

/** The JDK computes these with BigDecimal. */
@Patch
final class MathPatch {
    @Replace
    public static double fma(double a, double b, double c) {
        return ExactArithmetic.fma(a, b, c);
    }

    @Replace
    public static float fma(float a, float b, float c) {
        return ExactArithmetic.fma(a, b, c);
    }
}
