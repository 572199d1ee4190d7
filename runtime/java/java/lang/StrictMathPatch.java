package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.math.ExactArithmetic;
import cortado.library.math.Hyperbolic;
import cortado.library.math.InverseTrigonometry;
import cortado.library.math.Logarithms;
import cortado.library.math.Trigonometry;

@Patch
final class StrictMathPatch {
    @Replace
    public static double sin(double x) {
        return Trigonometry.sin(x);
    }

    @Replace
    public static double cos(double x) {
        return Trigonometry.cos(x);
    }

    @Replace
    public static double tan(double x) {
        return Trigonometry.tan(x);
    }

    @Replace
    public static double asin(double x) {
        return InverseTrigonometry.asin(x);
    }

    @Replace
    public static double acos(double x) {
        return InverseTrigonometry.acos(x);
    }

    @Replace
    public static double atan(double x) {
        return InverseTrigonometry.atan(x);
    }

    @Replace
    public static double log(double x) {
        return Logarithms.log(x);
    }

    @Replace
    public static double log10(double x) {
        return Logarithms.log10(x);
    }

    @Replace
    public static double log1p(double x) {
        return Logarithms.log1p(x);
    }

    @Replace
    public static double sinh(double x) {
        return Hyperbolic.sinh(x);
    }

    @Replace
    public static double cosh(double x) {
        return Hyperbolic.cosh(x);
    }

    @Replace
    public static double tanh(double x) {
        return Hyperbolic.tanh(x);
    }

    @Replace
    public static double expm1(double x) {
        return Hyperbolic.expm1(x);
    }

    @Replace
    public static double atan2(double y, double x) {
        return InverseTrigonometry.atan2(y, x);
    }

    @Replace
    public static double IEEEremainder(double dividend, double divisor) {
        return ExactArithmetic.remainder(dividend, divisor);
    }
}
