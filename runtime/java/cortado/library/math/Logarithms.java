package cortado.library.math;

import static cortado.library.math.Doubles.LN2_HEAD;
import static cortado.library.math.Doubles.LN2_TAIL;
import static cortado.library.math.Doubles.magnitude;
import static cortado.library.math.Doubles.scaled;

/** Writes the argument as 2^k (1 + f), with 1 + f near 1, and sums a series in s = f / (2 + f). */
public final class Logarithms {
    private static final double C1 = 0x1.5555555555593p-1;
    private static final double C2 = 0x1.999999997fa04p-2;
    private static final double C3 = 0x1.2492494229359p-2;
    private static final double C4 = 0x1.c71c51d8e78afp-3;
    private static final double C5 = 0x1.7466496cb03dep-3;
    private static final double C6 = 0x1.39a09d078c69fp-3;
    private static final double C7 = 0x1.2f112df3e5244p-3;

    private static final int UPPER_MANTISSA = 0xfffff;

    /** The upper mantissa of the square root of 2. */
    private static final int ROOT_TWO = 0x6a09e;

    private Logarithms() {}

    public static double log(double x) {
        if (!(x > 0 && x < Double.POSITIVE_INFINITY)) {
            return atEdge(x);
        }
        int subnormalShift = x < Double.MIN_NORMAL ? 54 : 0;
        x *= scaled(1, subnormalShift);
        int mantissa = magnitude(x) & UPPER_MANTISSA;
        int exponent = Math.getExponent(x) + (mantissa >= ROOT_TWO - 2 ? 1 : 0);
        double f = scaled(x, -exponent) - 1;
        double k = exponent - subnormalShift;
        if ((mantissa + 2 & UPPER_MANTISSA) < 3) {
            return combine(k, f, f * f * (0.5 - 1.0 / 3 * f) - k * LN2_TAIL);
        }
        double s = f / (2 + f);
        double s2 = s * s;
        double s4 = s2 * s2;
        double series = s2 * (C1 + s4 * (C3 + s4 * (C5 + s4 * C7))) + s4 * (C2 + s4 * (C4 + s4 * C6));
        if (mantissa >= 0x6147a && mantissa <= 0x6b851) {
            double halfSquare = 0.5 * f * f;
            return combine(k, f, halfSquare - (s * (halfSquare + series) + k * LN2_TAIL));
        }
        return combine(k, f, s * (f - series) - k * LN2_TAIL);
    }

    public static double log10(double x) {
        if (!(x > 0 && x < Double.POSITIVE_INFINITY)) {
            return atEdge(x);
        }
        int subnormalShift = x < Double.MIN_NORMAL ? 54 : 0;
        x *= scaled(1, subnormalShift);
        // Both terms get one sign, so that they cannot cancel.
        int k = Math.getExponent(x) - subnormalShift;
        k += k >>> 31;
        return k * 0x1.9fef311f12b36p-42 + 0x1.bcb7b1526e50ep-2 * log(scaled(x, -k - subnormalShift))
                + k * 0x1.34413509f6p-2;
    }

    public static double log1p(double x) {
        if (!(x > -1 && x < Double.POSITIVE_INFINITY)) {
            return atEdge(x + 1);
        }
        if (Math.abs(x) < 0x1p-29) {
            return Math.abs(x) < 0x1p-54 ? x : x - x * x * 0.5;
        }
        if (magnitude(x) < (x > 0 ? 0x3fda827a : 0x3fd2bec4)) {
            return logOfOnePlus(0, x, 0);
        }
        double sum = x < 0x1p53 ? 1 + x : x;
        double lost = x < 0x1p53 ? (sum >= 2 ? 1 - (sum - x) : x - (sum - 1)) / sum : 0;
        int mantissa = magnitude(sum) & UPPER_MANTISSA;
        int k = Math.getExponent(sum) + (mantissa >= ROOT_TWO ? 1 : 0);
        double f = scaled(sum, -k) - 1;
        double tail = k == 0 ? 0 : k * LN2_TAIL + lost;
        if (mantissa == 0 || mantissa > UPPER_MANTISSA - 3) {
            return combine(k, f, 0.5 * f * f * (1 - 2.0 / 3 * f) - tail);
        }
        return logOfOnePlus(k, f, tail);
    }

    private static double logOfOnePlus(int k, double f, double tail) {
        double halfSquare = 0.5 * f * f;
        double s = f / (2 + f);
        double s2 = s * s;
        double series = s2 * (C1 + s2 * (C2 + s2 * (C3 + s2 * (C4 + s2 * (C5 + s2 * (C6 + s2 * C7))))));
        return combine(k, f, halfSquare - (s * (halfSquare + series) + tail));
    }

    private static double combine(double k, double f, double correction) {
        return k * LN2_HEAD - (correction - f);
    }

    private static double atEdge(double x) {
        return x == 0 ? Double.NEGATIVE_INFINITY : x < 0 ? Double.NaN : x;
    }
}
