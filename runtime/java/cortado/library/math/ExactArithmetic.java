package cortado.library.math;

import static cortado.library.math.Doubles.MANTISSA;
import static cortado.library.math.Doubles.MANTISSA_BITS;

/** The operations that IEEE 754 defines by their exact result, rounded at most once. */
public final class ExactArithmetic {
    /** The weight of the last bit of a subnormal. */
    private static final int LEAST_EXPONENT = Double.MIN_EXPONENT - MANTISSA_BITS;

    private ExactArithmetic() {}

    public static double remainder(double dividend, double divisor) {
        // The rest after an even quotient, so that a tie stays with it.
        double size = Math.abs(divisor);
        double rest = Math.abs(dividend % (2 * size));
        if (rest > size - rest) {
            rest -= size;
            rest -= rest >= size - rest ? size : 0;
        }
        return Math.copySign(1, dividend) * rest;
    }

    public static float fma(float a, float b, float c) {
        double product = (double) a * b;
        double sum = product + c;
        double fromAddend = sum - product;
        double error = product - (sum - fromAddend) + (c - fromAddend);
        // An inexact sum is made odd, so that the second rounding cannot see a false tie.
        long bits = Double.doubleToRawLongBits(sum);
        if ((error > 0 || error < 0) && (bits & 1) == 0) {
            bits += error > 0 == sum > 0 ? 1 : -1;
        }
        return (float) Double.longBitsToDouble(bits);
    }

    public static double fma(double a, double b, double c) {
        if (a == 0 || b == 0 || !Double.isFinite(a) || !Double.isFinite(b)) {
            return a * b + c;
        }
        if (c == 0 || !Double.isFinite(c)) {
            return c == 0 ? a * b : c;
        }
        // Both terms have their first bit near bit 124, and zeros at the end.
        long left = mantissa(a) << 10;
        long right = mantissa(b) << 10;
        Wide product = new Wide(Math.multiplyHigh(left, right), left * right, exponent(a) + exponent(b) - 20);
        Wide addend = new Wide(mantissa(c) << 8, 0, exponent(c) - 72);
        int exponent = Math.max(product.exponent, addend.exponent);
        Wide sum = product.at(exponent).negatedIf(a < 0 != b < 0).plus(addend.at(exponent).negatedIf(c < 0));
        double size = sum.negatedIf(sum.high < 0).rounded();
        return sum.high < 0 ? -size : size;
    }

    /** Has 53 bits, even for a subnormal. */
    private static long mantissa(double x) {
        long bits = Double.doubleToRawLongBits(Math.abs(x) < Double.MIN_NORMAL ? x * 0x1p54 : x);
        return bits & MANTISSA | 1L << MANTISSA_BITS;
    }

    private static int exponent(double x) {
        return (Math.abs(x) < Double.MIN_NORMAL ? Math.getExponent(x * 0x1p54) - 54 : Math.getExponent(x))
                - MANTISSA_BITS;
    }

    /** An integer of 128 bits, times 2^exponent. */
    private record Wide(long high, long low, int exponent) {
        /** Shifts right to a larger exponent. The last bit is set if any that was lost was. */
        Wide at(int larger) {
            int count = Math.min(larger - exponent, 127);
            if (count == 0) {
                return this;
            }
            if (count < 64) {
                return new Wide(high >>> count, high << -count | low >>> count | sticky(low << -count), larger);
            }
            return new Wide(0, high >>> count | sticky(low | high & (1L << count) - 1), larger);
        }

        Wide negatedIf(boolean negate) {
            return negate ? new Wide(~high + 1 - sticky(low), -low, exponent) : this;
        }

        Wide plus(Wide other) {
            long sum = low + other.low;
            return new Wide(high + other.high + (Long.compareUnsigned(sum, low) < 0 ? 1 : 0), sum, exponent);
        }

        double rounded() {
            if ((high | low) == 0) {
                return 0;
            }
            int length = high != 0 ? 128 - Long.numberOfLeadingZeros(high) : 64 - Long.numberOfLeadingZeros(low);
            int last = Math.max(exponent + length - MANTISSA_BITS - 1, LEAST_EXPONENT);
            if (last > Double.MAX_EXPONENT - MANTISSA_BITS) {
                return Double.POSITIVE_INFINITY;
            }
            long guarded = last - 2 < exponent ? low << exponent - (last - 2) : at(last - 2).low;
            long nearestEven = guarded + 1 + (guarded >>> 2 & 1) >>> 2;
            return Double.longBitsToDouble(((long) (last - LEAST_EXPONENT) << MANTISSA_BITS) + nearestEven);
        }

        private static long sticky(long lost) {
            return lost == 0 ? 0 : 1;
        }
    }
}
