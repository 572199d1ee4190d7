// StrictMath and fused multiply-add, bit for bit, on edges and random operands. An argument sets the number of rounds.
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

public class StrictFunctions {
    static final double[] EDGES = {
        0, Double.MIN_VALUE, Double.MIN_NORMAL, 0x1p-55, 0x1p-54, 0x1p-29, 0x1p-28, 0x1p-27, 0.25, 0.3, 0.2929, 0.41421,
        7.0 / 16, 0.5, 0.6744, 11.0 / 16, 0.78125, 0.975, 1, 19.0 / 16, 1.5, 2, 39.0 / 16, 3, 10, 22, 0.34657359, 1.03972077,
        1.41421356, 38.816242, 709.782712893384, 710.4758600739439, Math.PI / 4, Math.PI / 2, Math.PI, 823549.6, 1e22,
        0x1p53, 0x1p66, 0x1.6ac5b262ca1ffp849, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN,
    };

    static SplittableRandom random;
    static int rounds;

    static double operand() {
        double edge = EDGES[random.nextInt(EDGES.length)];
        double size = switch (random.nextInt(8)) {
            case 0 -> edge;
            case 1 -> Double.longBitsToDouble(Double.doubleToLongBits(edge) + (random.nextLong() >> 26 + random.nextInt(38)));
            case 2 -> Double.longBitsToDouble(random.nextLong());
            case 3 -> random.nextInt(1 << random.nextInt(1, 24)) * (Math.PI / 2) + Math.scalb(1.0, -random.nextInt(70));
            case 4 -> Math.scalb((double) random.nextInt(64), random.nextInt(-60, 60));
            case 5 -> Math.scalb(random.nextDouble(), random.nextInt(-32, 32));
            case 6 -> random.nextDouble() * 50;
            default -> random.nextDouble() * 2;
        };
        return random.nextBoolean() ? size : -size;
    }

    static void binary(String name, DoubleBinaryOperator function) {
        random = new SplittableRandom(1);
        long hash = 0;
        for (int i = 0; i < rounds; i++) {
            hash = Long.rotateLeft(hash * 31, 7) + Double.doubleToLongBits(function.applyAsDouble(operand(), operand()));
        }
        System.out.println(name + " " + Long.toHexString(hash));
    }

    static void unary(String name, DoubleUnaryOperator function) {
        binary(name, (x, y) -> function.applyAsDouble(x));
    }

    public static void main(String[] args) {
        rounds = args.length > 0 ? Integer.parseInt(args[0]) : 4000;
        unary("sin", StrictMath::sin);
        unary("cos", StrictMath::cos);
        unary("tan", StrictMath::tan);
        unary("asin", StrictMath::asin);
        unary("acos", StrictMath::acos);
        unary("atan", StrictMath::atan);
        unary("log", StrictMath::log);
        unary("log10", StrictMath::log10);
        unary("log1p", StrictMath::log1p);
        unary("exp", StrictMath::exp);
        unary("expm1", StrictMath::expm1);
        unary("sinh", StrictMath::sinh);
        unary("cosh", StrictMath::cosh);
        unary("tanh", StrictMath::tanh);
        unary("cbrt", StrictMath::cbrt);
        binary("atan2", StrictMath::atan2);
        binary("hypot", StrictMath::hypot);
        binary("pow", StrictMath::pow);
        binary("remainder", StrictMath::IEEEremainder);
        binary("fma", (x, y) -> Math.fma(x, y, operand()));
        binary("fma that cancels", (x, y) -> Math.fma(x, y, -x * y));
        binary("fma of floats", (x, y) -> Math.fma((float) x, (float) y, (float) operand()));
    }
}
