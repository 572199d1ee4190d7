package cortado.library.math;

import static cortado.library.math.Doubles.HALF_PI;
import static cortado.library.math.Doubles.HALF_PI_TAIL;
import static cortado.library.math.Doubles.head;
import static cortado.library.math.Doubles.magnitude;

/** Moves the argument near zero with an identity of half angles or of differences, where a short series is enough. */
public final class InverseTrigonometry {
    private static final double PI_TAIL = 2 * HALF_PI_TAIL;

    private InverseTrigonometry() {}

    public static double asin(double x) {
        double size = Math.abs(x);
        if (size < 0.5) {
            return size < 0x1p-27 ? x : x + x * arcSineExcess(x * x);
        }
        double square = (1 - size) * 0.5;
        double root = Math.sqrt(square);
        double excess = arcSineExcess(square);
        if (magnitude(x) >= 0x3fef3333) {
            return Math.copySign(HALF_PI - (2 * (root + root * excess) - HALF_PI_TAIL), x);
        }
        double small = 2 * root * excess - (HALF_PI_TAIL - 2 * rootTail(square, root));
        return Math.copySign(HALF_PI / 2 - (small - (HALF_PI / 2 - 2 * head(root))), x);
    }

    public static double acos(double x) {
        if (Math.abs(x) < 0.5) {
            return HALF_PI - (x - (HALF_PI_TAIL - x * arcSineExcess(x * x)));
        }
        double square = (1 - Math.abs(x)) * 0.5;
        double root = Math.sqrt(square);
        double excess = arcSineExcess(square) * root;
        if (x < 0) {
            return Math.PI - 2 * (root + (excess - HALF_PI_TAIL));
        }
        return x == 1 ? 0 : 2 * (head(root) + (excess + rootTail(square, root)));
    }

    /** asin(x) / x - 1, from the square of x. */
    private static double arcSineExcess(double square) {
        double above = square * (0x1.5555555555555p-3 + square * (-0x1.4d61203eb6f7dp-2 + square * (0x1.9c1550e884455p-3
                + square * (-0x1.48228b5688f3bp-5 + square * (0x1.9efe07501b288p-11
                + square * 0x1.23de10dfdf709p-15)))));
        double below = 1 + square * (-0x1.33a271c8a2d4bp1 + square * (0x1.02ae59c598ac8p1
                + square * (-0x1.6066c1b8d0159p-1 + square * 0x1.3b8c5b12e9282p-4)));
        return above / below;
    }

    /** What the head of a square root lacks. */
    private static double rootTail(double square, double root) {
        return (square - head(root) * head(root)) / (root + head(root));
    }

    public static double atan(double x) {
        double size = Math.abs(x);
        if (size < 7.0 / 16) {
            return size < 0x1p-29 ? x : x - arcTangentDeficit(x);
        }
        // From the angles whose tangents are 1/2, 1, 3/2 and infinity.
        return Math.copySign(
                size < 11.0 / 16 ? past(0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56, (2 * size - 1) / (2 + size))
                : size < 19.0 / 16 ? past(HALF_PI / 2, HALF_PI_TAIL / 2, (size - 1) / (size + 1))
                : size < 39.0 / 16 ? past(0x1.f730bd281f69bp-1, 0x1.007887af0cbbdp-56, (size - 1.5) / (1 + 1.5 * size))
                : past(HALF_PI, HALF_PI_TAIL, -1 / size), x);
    }

    /** angle + tail + atan(x). */
    private static double past(double angle, double tail, double x) {
        return angle - (arcTangentDeficit(x) - tail - x);
    }

    /** x - atan(x). */
    private static double arcTangentDeficit(double x) {
        double square = x * x;
        double fourth = square * square;
        double odd = square * (0x1.555555555550dp-2 + fourth * (0x1.24924920083ffp-3 + fourth * (0x1.745cdc54c206ep-4
                + fourth * (0x1.10d66a0d03d51p-4 + fourth * (0x1.97b4b24760debp-5 + fourth * 0x1.0ad3ae322da11p-6)))));
        double even = fourth * (-0x1.999999998ebc4p-3 + fourth * (-0x1.c71c6fe231671p-4
                + fourth * (-0x1.3b0f2af749a6dp-4 + fourth * (-0x1.dde2d52defd9ap-5
                + fourth * -0x1.2b4442c6a6c2fp-5))));
        return x * (odd + even);
    }

    public static double atan2(double y, double x) {
        if (Double.isNaN(x) || Double.isNaN(y)) {
            return Double.NaN;
        }
        boolean leftward = Double.doubleToRawLongBits(x) < 0;
        int steepness = magnitude(y) - magnitude(x) >> 20;
        double angle;
        if (x == 1) {
            angle = atan(y);
        } else if (y == 0 || Double.isInfinite(x) && !Double.isInfinite(y)) {
            angle = leftward ? Math.PI : 0;
        } else if (Double.isInfinite(x)) {
            angle = (leftward ? 3 : 1) * (HALF_PI / 2);
        } else if (x == 0 || Double.isInfinite(y)) {
            angle = HALF_PI;
        } else {
            double acute = steepness > 60 ? HALF_PI : leftward && steepness < -60 ? 0 : atan(Math.abs(y / x));
            angle = leftward ? Math.PI - (acute - PI_TAIL) : acute;
        }
        return Math.copySign(angle, y);
    }
}
