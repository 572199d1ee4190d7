// What the optimiser and the runtime treat specially: copies, array loops, local objects and calls with few targets.
import java.util.Arrays;

public class FastPaths {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Broken(int divisor) implements Shape { public int area() { return 100 / divisor; } }
    static class Dot implements Shape { public int area() { return 1; } }
    static class Speck extends Dot {}

    static int copies() {
        int checksum = 0;
        byte[] bytes = new byte[110];
        for (int from = 0; from < 18; from++) {
            for (int to = 0; to < 18; to++) {
                for (int count = 0; count < 90; count += count < 42 ? 1 : 7) {
                    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) i;
                    System.arraycopy(bytes, from, bytes, to, count);
                    checksum = checksum * 31 + Arrays.hashCode(bytes);
                }
            }
        }
        byte[] large = new byte[6000];
        for (int[] copy : new int[][] {{1, 3001, 2999}, {3003, 0, 2048}, {1500, 7, 4001}, {9, 2, 5000}, {2, 9, 5000}}) {
            for (int i = 0; i < large.length; i++) large[i] = (byte) (i * i >> 3);
            System.arraycopy(large, copy[0], large, copy[1], copy[2]);
            checksum = checksum * 31 + Arrays.hashCode(large);
        }
        return checksum;
    }

    static void spread(int[] from, int[] to, int start, int limit) {
        for (int i = start; i <= limit; i++) to[2 * i - 1] = from[i + 1] + from[i];
    }

    static int walk(int steps) {
        Square square = new Square(1);
        for (int i = 0; i < steps; i++) square = i % 3 == 0 ? square : new Square(square.side() + i);
        return square.area();
    }

    public static void main(String[] args) {
        System.out.println(copies());
        int[] numbers = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
        for (int[] bounds : new int[][] {{1, 10}, {0, 5}, {1, 11}, {3, 2}, {2, Integer.MAX_VALUE}, {10, 10}}) {
            for (int length = 19; length <= 20; length++) {
                int[] result = new int[length];
                try {
                    spread(numbers, result, bounds[0], bounds[1]);
                } catch (ArrayIndexOutOfBoundsException failure) {
                    System.out.println(failure.getMessage());
                }
                System.out.println(Arrays.toString(result));
            }
        }
        System.out.println(walk(args.length) + " " + walk(args.length + 9));
        for (Object shape : new Object[] {new Square(3), new Broken(0), new Dot(), new Speck(), null, "text"}) {
            try {
                System.out.println(((Shape) shape).area());
            } catch (RuntimeException failure) {
                System.out.println(failure.getClass().getName() + " " + failure.getStackTrace()[0].getMethodName());
            }
        }
    }
}
