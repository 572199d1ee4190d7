package cortado.library.math;

import static cortado.library.math.Doubles.scaled;

/**
 * An angle as quarter turns and a rest, by Payne and Hanek's method.
 *
 * <p>It multiplies by 2/pi in base 2^24, with only those digits that matter: earlier ones give whole turns.
 */
final class HugeAngle {
    private static final int DIGIT_BITS = 24;
    private static final int DIGIT = (1 << DIGIT_BITS) - 1;

    /** How many digits the fraction must have after its leading zeros. */
    private static final int PRECISION = 5;

    private static final int[] TWO_OVER_PI = {
        0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
        0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
        0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
        0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
        0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3, 0x91615e,
    };

    private static final double[] HALF_PI_DIGITS = {
        0x1.921fb4p0, 0x1.4442dp-24, 0x1.846988p-48, 0x1.8cc516p-72, 0x1.01b838p-96,
    };

    /** Right modulo 4. */
    int quarters;

    final double rest;
    final double tail;

    /** Whether the nearest multiple of pi/2 is above the angle. */
    private boolean roundedUp;

    HugeAngle(double angle) {
        int exponent = Math.getExponent(angle) - (DIGIT_BITS - 1);
        int skipped = Math.max((exponent - 3) / DIGIT_BITS, 0);
        int weight = exponent - DIGIT_BITS * skipped;
        long mantissa = Double.doubleToRawLongBits(angle) & Doubles.MANTISSA | 1L << Doubles.MANTISSA_BITS;
        long[] factor = {mantissa >>> 29, mantissa >>> 5 & DIGIT, mantissa << 19 & DIGIT};
        int[] digits;
        int first;
        int length = PRECISION + 1;
        do {
            digits = fraction(factor, skipped, weight, length);
            first = 0;
            while (digits[first] == 0) {
                first++;
            }
            length = first + PRECISION;
        } while (length > digits.length);

        double[] terms = new double[digits.length - first];
        for (int i = 0; i < terms.length; i++) {
            for (int k = 0; k <= i && k < HALF_PI_DIGITS.length; k++) {
                int place = first + i - k;
                terms[i] += HALF_PI_DIGITS[k] * (digits[place] * scaled(1, weight - DIGIT_BITS * place));
            }
        }
        double sum = 0;
        for (int i = terms.length - 1; i >= 0; i--) {
            sum += terms[i];
        }
        double lost = -sum;
        for (double term : terms) {
            lost += term;
        }
        rest = roundedUp ? -sum : sum;
        tail = roundedUp ? -lost : lost;
    }

    /** The distance of the product from the nearest integer. Its first digit counts 2^weight. */
    private int[] fraction(long[] factor, int skipped, int weight, int length) {
        int[] digits = new int[length];
        long carry = 0;
        for (int place = length - 1; place >= 0; place--, carry >>>= DIGIT_BITS) {
            for (int i = 0; i < factor.length && place > 0 && i < skipped + place; i++) {
                carry += factor[i] * TWO_OVER_PI[skipped + place - 1 - i];
            }
            digits[place] = (int) carry & DIGIT;
        }
        int fractionBits = 2 * DIGIT_BITS - weight;
        long top = (long) digits[0] << 2 * DIGIT_BITS | (long) digits[1] << DIGIT_BITS | digits[2];
        roundedUp = (top >>> fractionBits - 1 & 1) != 0;
        quarters = (int) (top >>> fractionBits) + (roundedUp ? 1 : 0);
        for (int place = length - 1, borrow = 0; place >= 0; place--) {
            int digit = roundedUp ? borrow - digits[place] : digits[place];
            borrow = digit >> 31;
            digits[place] = digit & (1 << Math.max(Math.min(DIGIT_BITS * place - weight, DIGIT_BITS), 0)) - 1;
        }
        return digits;
    }
}
