package cortado.library.math;

/**
 * Parts of doubles, and constants that the functions share.
 *
 * <p>StrictMath is defined by the results of fdlibm 5.3. So throughout this package the thresholds, the coefficients
 * and the order of every rounded operation are part of the specification, and must not be improved.
 */
final class Doubles {
    static final int MANTISSA_BITS = 52;
    static final long MANTISSA = (1L << MANTISSA_BITS) - 1;

    /** The logarithm of 2 in two parts. The first has few enough bits that its multiples are exact. */
    static final double LN2_HEAD = 0x1.62e42feep-1;

    static final double LN2_TAIL = 0x1.a39ef35793c76p-33;

    static final double HALF_PI = Math.PI / 2;

    /** What rounding took from {@link #HALF_PI}. */
    static final double HALF_PI_TAIL = 0x1.1a62633145c07p-54;

    private Doubles() {}

    /** The upper 32 bits without the sign, which order doubles by their magnitude. */
    static int magnitude(double x) {
        return (int) (Double.doubleToRawLongBits(x) >>> 32) & Integer.MAX_VALUE;
    }

    /** Clears the lower 32 bits, so that products of the result are exact. */
    static double head(double x) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x) >>> 32 << 32);
    }

    /** Adds to the exponent, which must stay in the normal range. */
    static double scaled(double x, int exponent) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x) + ((long) exponent << MANTISSA_BITS));
    }
}
