/** C calls back into Java, which collects while C holds references, and passes more arguments than fit in registers. */
public class Sum {
    static {
        System.loadLibrary("sum");
    }

    private long total;

    static native long sum(int[] numbers, Sum sum);

    static native String nest(int depth, String text);

    native double mix(byte b, double d, long j, float f, char c, String s, short h, boolean z, int i, long k, double e);

    void add(int number) {
        System.gc();
        total += new int[] {number}[0];
    }

    static String deeper(int depth, String text) {
        String own = text + depth;
        if (depth == 0) {
            System.gc();
            StringBuilder callers = new StringBuilder();
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                callers.append(' ').append(frame.getMethodName());
            }
            return own + callers;
        }
        return nest(depth - 1, own) + " " + own;
    }

    float many(int a, long b, double c, float d, long e, double f, double g, double h, double i, double j, double k,
            double l, int m, String n, byte o, long p, char q, int r, int s, int t, boolean u) {
        System.out.println(a + " " + b + " " + (int) (c + d + f + g + h + i + j + k + l) + " " + e + " " + m + " " + n
                + " " + o + " " + p + " " + q + " " + (r + s + t) + " " + u);
        return 1.5f;
    }

    public static void main(String[] arguments) {
        Sum sum = new Sum();
        System.out.println(sum(new int[] {1, 20, 300, 4000}, sum) + " " + sum.total);
        System.out.println(nest(2, "x"));
        System.out.println((long) sum.mix((byte) -1, 2.5, 1L << 40, 0.5f, '\uffff', "four", (short) -2, true, 7, -3, 8));
        try {
            sum(new int[1], null);
        } catch (IllegalStateException expected) {
            System.out.println(expected);
        }
    }
}
