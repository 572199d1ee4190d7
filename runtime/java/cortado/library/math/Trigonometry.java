package cortado.library.math;

import static cortado.library.math.Doubles.HALF_PI;
import static cortado.library.math.Doubles.HALF_PI_TAIL;
import static cortado.library.math.Doubles.head;
import static cortado.library.math.Doubles.magnitude;

/** Takes whole quarter turns off an angle, and applies a polynomial to the rest, which it holds as x + tail. */
public final class Trigonometry {
    private static final int EIGHTH_TURN = 0x3fe921fb;

    /** Up to this magnitude, 2^19 quarter turns, the products with the pieces of pi/2 below are exact. */
    private static final int MODERATE = 0x413921fb;

    private static final double PIECE_1 = 0x1.921fb544p0;
    private static final double PIECE_2 = 0x1.0b4611a6p-34;
    private static final double PIECE_3 = 0x1.3198a2ep-69;
    private static final double AFTER_PIECE_1 = 0x1.0b4611a626331p-34;
    private static final double AFTER_PIECE_2 = 0x1.3198a2e037073p-69;
    private static final double AFTER_PIECE_3 = 0x1.b839a252049c1p-104;

    private Trigonometry() {}

    public static double sin(double x) {
        if (magnitude(x) > EIGHTH_TURN) {
            return Math.copySign(1, x) * ofLarge(Math.abs(x), 0, false);
        }
        double square = x * x;
        return Math.abs(x) < 0x1p-27 ? x : x + square * x * (-0x1.5555555555549p-3 + square * sineSeries(square));
    }

    public static double cos(double x) {
        return magnitude(x) > EIGHTH_TURN ? ofLarge(Math.abs(x), 1, false) : cosine(x, 0);
    }

    public static double tan(double x) {
        return magnitude(x) > EIGHTH_TURN ? Math.copySign(1, x) * ofLarge(Math.abs(x), 0, true) : tangent(x, 0, false);
    }

    /** The sine or tangent of a positive angle, after adding some quarter turns to it. */
    private static double ofLarge(double angle, int quarters, boolean tangent) {
        int magnitude = magnitude(angle);
        if (magnitude > MODERATE) {
            if (!Double.isFinite(angle)) {
                return Double.NaN;
            }
            HugeAngle huge = new HugeAngle(angle);
            return inQuadrant(quarters + huge.quarters, huge.rest, huge.tail, tangent);
        }
        int whole = (int) (angle * 0x1.45f306dc9c883p-1 + 0.5);
        double rest = angle - whole * PIECE_1;
        double excess = whole * AFTER_PIECE_1;
        // Near a multiple of pi/2 the leading bits cancel, and further pieces must make up for them.
        boolean near = whole >= 32 || magnitude == magnitude(whole * HALF_PI);
        if (near && whole == 1) {
            rest -= PIECE_2;
            excess = AFTER_PIECE_2;
        } else if (near && cancelled(angle, rest - excess) > 16) {
            double next = rest - whole * PIECE_2;
            excess = whole * AFTER_PIECE_2 - (rest - next - whole * PIECE_2);
            rest = next;
            if (cancelled(angle, rest - excess) > 49) {
                next = rest - whole * PIECE_3;
                excess = whole * AFTER_PIECE_3 - (rest - next - whole * PIECE_3);
                rest = next;
            }
        }
        double x = rest - excess;
        return inQuadrant(quarters + whole, x, rest - x - excess, tangent);
    }

    private static int cancelled(double before, double after) {
        return Math.getExponent(before) - Math.getExponent(after);
    }

    private static double inQuadrant(int quarters, double x, double tail, boolean tangent) {
        boolean odd = (quarters & 1) != 0;
        if (tangent) {
            return tangent(x, tail, odd);
        }
        double value = odd ? cosine(x, tail) : sine(x, tail);
        return (quarters & 2) == 0 ? value : -value;
    }

    private static double sine(double x, double tail) {
        if (Math.abs(x) < 0x1p-27) {
            return x;
        }
        double square = x * x;
        double cube = square * x;
        return x - (square * (0.5 * tail - cube * sineSeries(square)) - tail - cube * -0x1.5555555555549p-3);
    }

    private static double sineSeries(double square) {
        return 0x1.111111110f8a6p-7 + square * (-0x1.a01a019c161d5p-13 + square * (0x1.71de357b1fe7dp-19
                + square * (-0x1.ae5e68a2b9cebp-26 + square * 0x1.5d93a5acfd57cp-33)));
    }

    private static double cosine(double x, double tail) {
        double square = x * x;
        double series = square * (0x1.555555555554cp-5 + square * (-0x1.6c16c16c15177p-10
                + square * (0x1.a01a019cb159p-16 + square * (-0x1.27e4f809c52adp-22
                + square * (0x1.1ee9ebdb4b1c4p-29 + square * -0x1.8fae9be8838d4p-37)))));
        // Taking a short number from both 1 and x^2 / 2 is exact, and leaves less to round.
        int magnitude = magnitude(x);
        double common = magnitude < 0x3fd33333 ? 0 : magnitude > 0x3fe90000 ? 0.28125 : head(Math.abs(x)) / 4;
        return 1 - common - (0.5 * square - common - (square * series - x * tail));
    }

    /** The tangent, or that of the angle a quarter turn further: -1 / tan. */
    private static double tangent(double x, double tail, boolean turned) {
        if (Math.abs(x) < 0x1p-28) {
            return turned ? negativeReciprocal(x, tail) : x;
        }
        if (magnitude(x) < 0x3fe59428) {
            double excess = tangentExcess(x, tail);
            return turned ? negativeReciprocal(x, excess) : x + excess;
        }
        // The series is too slow here, so it is applied to the distance from pi/4.
        double sign = Math.copySign(1, x);
        double distance = HALF_PI / 2 - sign * x + (HALF_PI_TAIL / 2 - sign * tail);
        double excess = tangentExcess(distance, 0);
        double tangent = distance + excess;
        double unit = turned ? -1 : 1;
        return sign * (unit - 2 * (distance - (tangent * tangent / (tangent + unit) - excess)));
    }

    /** tan(x + tail) - x. */
    private static double tangentExcess(double x, double tail) {
        double square = x * x;
        double fourth = square * square;
        double odd = 0x1.111111110fe7ap-3 + fourth * (0x1.664f48406d637p-6 + fourth * (0x1.d6d22c9560328p-9
                + fourth * (0x1.344d8f2f26501p-11 + fourth * (0x1.47e88a03792a6p-14
                + fourth * -0x1.375cbdb605373p-16))));
        double even = square * (0x1.ba1ba1bb341fep-5 + fourth * (0x1.226e3e96e8493p-7 + fourth * (0x1.7dbc8fee08315p-10
                + fourth * (0x1.026f71a8d1068p-12 + fourth * (0x1.2b80f32f0a7e9p-14
                + fourth * 0x1.b2a7074bf7ad4p-16)))));
        double cube = square * x;
        return tail + square * (cube * (odd + even) + tail) + 0x1.5555555555563p-2 * cube;
    }

    /** -1 / (x + tail), refined by one step of Newton's method. */
    private static double negativeReciprocal(double x, double tail) {
        double divisor = head(x + tail);
        double estimate = -1 / (x + tail);
        double rough = head(estimate);
        return rough + estimate * (1 + rough * divisor + rough * (tail - (divisor - x)));
    }
}
