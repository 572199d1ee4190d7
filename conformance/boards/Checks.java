import cortado.hardware.FixedBuffer;

/** Null checks, stack checks and exhaustion with no MMU, and memory that stays where it is. */
public class Checks {
    private int field;
    private static int[] canary = {1, 2, 3, 4};
    private static Checks nothing;

    private static int descend(int depth) {
        // Each frame allocates, so the collector too must fit below the limit.
        int[] local = new int[depth & 3];
        canary = canary.clone();
        if (depth % 16 == 0 && depth < 256) {
            System.gc();
        }
        return descend(depth + 1) + local.length;
    }

    public static void main(String[] args) {
        nothing = args.length > 1 ? new Checks() : null;
        try {
            System.out.println(nothing.field++);
        } catch (NullPointerException e) {
            System.out.println("null");
        }

        try (FixedBuffer buffer = new FixedBuffer(64, 256)) {
            buffer.putInt(60, 0x01020304);
            for (int round = 0; round < 2; round++) {
                try {
                    descend(0);
                } catch (StackOverflowError e) {
                    System.out.println("overflow " + (canary[0] + canary[3]));
                }
            }
            System.out.println("buffer " + buffer.address() % 256 + " " + buffer.getInt(0) + " " + buffer.getInt(60));
            buffer.getInt(64);
        } catch (IndexOutOfBoundsException e) {
            System.out.println("outside");
        }

        // On a small board this works only if freed blocks are joined again.
        for (int round = 0; round < 200; round++) {
            try (FixedBuffer first = new FixedBuffer(16 * round); FixedBuffer second = new FixedBuffer(3200 - 16 * round)) {
                canary[1] += first.size() + second.size();
            }
        }
        try {
            new FixedBuffer(1 << 30).close();
        } catch (OutOfMemoryError e) {
            System.out.println("full " + canary[1]);
        }
        throw new IllegalStateException("the end");
    }
}
