package cortado.library.math;

import static cortado.library.math.Doubles.LN2_HEAD;
import static cortado.library.math.Doubles.LN2_TAIL;
import static cortado.library.math.Doubles.magnitude;
import static cortado.library.math.Doubles.scaled;

/** The hyperbolic functions, and e^x - 1, which keeps them exact near zero. */
public final class Hyperbolic {
    /** From here on, e^-x is too small to change e^x. */
    private static final double ONE_SIDED = 22;

    /** Magnitudes of multiples of the logarithm of 2. */
    private static final int HALF_LN2 = 0x3fd62e42;

    private static final int THREE_HALVES_LN2 = 0x3ff0a2b2;
    private static final int LN2_TIMES_56 = 0x4043687a;
    private static final int LN2_TIMES_1024 = 0x40862e42;

    private Hyperbolic() {}

    public static double expm1(double x) {
        int magnitude = magnitude(x);
        if (!(x <= 0x1.62e42fefa39efp9)) {
            return x * Double.POSITIVE_INFINITY;
        }
        if (x < 0 && magnitude >= LN2_TIMES_56) {
            return -1;
        }
        if (Math.abs(x) < 0x1p-54) {
            return x;
        }
        // x is k ln 2 + r + lost.
        int k = magnitude <= HALF_LN2 ? 0
                : magnitude < THREE_HALVES_LN2 ? x < 0 ? -1 : 1
                : (int) (0x1.71547652b82fep0 * x + Math.copySign(0.5, x));
        double head = x - k * LN2_HEAD;
        double r = head - k * LN2_TAIL;
        double lost = head - r - k * LN2_TAIL;
        double halfSquare = r * (0.5 * r);
        double series = 1 + halfSquare * (-0x1.11111111110f4p-5 + halfSquare * (0x1.a01a019fe5585p-10
                + halfSquare * (-0x1.4ce199eaadbb7p-14 + halfSquare * (0x1.0cfca86e65239p-18
                + halfSquare * -0x1.afdb76e09c32dp-23))));
        double t = 3 - series * (0.5 * r);
        double quotient = halfSquare * ((series - t) / (6 - r * t));
        if (k == 0) {
            return r - (r * quotient - halfSquare);
        }
        return expand(k, r, r * (quotient - lost) - lost - halfSquare);
    }

    /** 2^k (1 + r - e) - 1, summed in the order that loses least for each k. */
    private static double expand(int k, double r, double e) {
        if (k == -1) {
            return 0.5 * (r - e) - 0.5;
        }
        if (k == 1) {
            return r < -0.25 ? -2 * (e - (r + 0.5)) : 1 + 2 * (r - e);
        }
        if (k < 0 || k > 56) {
            return scaled(1 - (e - r), k) - 1;
        }
        double one = scaled(1, -k);
        return scaled(k < 20 ? 1 - one - (e - r) : r - (e + one) + 1, k);
    }

    public static double sinh(double x) {
        double size = Math.abs(x);
        if (!(size >= 0x1p-28)) {
            return x;
        }
        if (size >= ONE_SIDED) {
            return Math.copySign(halfExp(size), x);
        }
        double t = expm1(size);
        return Math.copySign(0.5, x) * (size < 1 ? 2 * t - t * t / (t + 1) : t + t / (t + 1));
    }

    public static double cosh(double x) {
        double size = Math.abs(x);
        if (magnitude(x) <= HALF_LN2) {
            double t = expm1(size);
            return 1 + t * t / (2 * (1 + t));
        }
        if (size < ONE_SIDED) {
            double t = StrictMath.exp(size);
            return 0.5 * t + 0.5 / t;
        }
        return halfExp(size);
    }

    public static double tanh(double x) {
        double size = Math.abs(x);
        if (!(size >= 0x1p-55)) {
            return x;
        }
        if (size >= ONE_SIDED) {
            return Math.copySign(1, x);
        }
        double t = expm1(size >= 1 ? 2 * size : -2 * size);
        return Math.copySign(size >= 1 ? 1 - 2 / (t + 2) : -t / (t + 2), x);
    }

    /** e^x / 2, which is finite for a little longer than e^x is. */
    private static double halfExp(double x) {
        if (magnitude(x) < LN2_TIMES_1024) {
            return 0.5 * StrictMath.exp(x);
        }
        double root = StrictMath.exp(0.5 * x);
        return 0.5 * root * root;
    }
}
