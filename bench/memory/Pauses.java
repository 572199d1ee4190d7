import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the heap half full under heavy allocation, at the end of a deep stack, and times every allocation and return.
 *
 * <p>It prints the percentage of the heap that is live, the longest that a thread of top priority was late, and the
 * longest wait of each round, in nanoseconds. It takes no arguments, so that it runs on a board.
 */
public class Pauses {
    static final int ROUNDS = 60;
    static final int ROUNDS_PER_HEAP = 20;
    static final int PERIOD_NANOS = 1_000_000;
    static final int DEPTH = 2000;
    static final int LARGE_BYTES = 16 << 10;

    /** About how much of the heap each slot of the table stands for. */
    static final int BYTES_PER_SLOT = 160;

    static final class Node {
        Node next;
        Object load;
        int number;
    }

    /** Two large arrays, which grow with the heap. */
    static Node[] table;
    static byte[] ballast;

    static final byte[][] RECENT = new byte[2][];
    static final int[] LONGEST = new int[ROUNDS];

    static volatile int latest;
    static long last;
    static int round;
    static int seed = 1;

    static int random(int bound) {
        seed = seed * 1664525 + 1013904223;
        return (int) ((seed & 0xffffffffL) * bound >>> 32);
    }

    static void tick() {
        long now = System.nanoTime();
        LONGEST[round] = Math.max(LONGEST[round], (int) (now - last));
        last = now;
    }

    /** Puts a node with a small array of any size in a slot. Gives roughly the bytes that it took. */
    static int replace(int slot) {
        Node node = new Node();
        tick();
        int length = random(64);
        node.load = new byte[length];
        node.number = length;
        tick();
        Node old = table[slot];
        if (old != null && ((byte[]) old.load).length != old.number) {
            throw new AssertionError("a live node was damaged");
        }
        table[slot] = node;
        return length + 40;
    }

    static void churn(long bytes) {
        while (bytes > 0) {
            if (random(2000) == 0) {
                RECENT[random(RECENT.length)] = new byte[LARGE_BYTES];
                bytes -= LARGE_BYTES;
                tick();
            }
            bytes -= replace(random(table.length));
        }
    }

    static int descend(int depth, Node above, long bytes) {
        Node mine = new Node();
        mine.next = above;
        mine.number = depth;
        tick();
        if (depth == 0) {
            churn(bytes);
            return 0;
        }
        int sum = descend(depth - 1, depth % 2 == 0 ? mine : null, bytes);
        tick();
        return mine.next == above ? sum + mine.number : 0;
    }

    /** Wakes once in each period, and allocates nothing. */
    static void keepTime() {
        while (true) {
            long due = System.nanoTime() + PERIOD_NANOS;
            LockSupport.parkNanos(PERIOD_NANOS);
            latest = Math.max(latest, (int) (System.nanoTime() - due));
        }
    }

    static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] arguments) {
        long heap = Runtime.getRuntime().maxMemory();
        table = new Node[(int) (heap / BYTES_PER_SLOT)];
        for (int slot = 0; slot < table.length; slot++) {
            replace(slot);
        }
        ballast = new byte[(int) Math.max(heap / 2 - liveBytes(), 0)];
        System.out.println(liveBytes() * 100 / heap);
        Thread urgent = new Thread(Pauses::keepTime);
        urgent.setPriority(Thread.MAX_PRIORITY);
        urgent.setDaemon(true);
        urgent.start();
        for (LONGEST[0] = 0; round < ROUNDS; round++) {
            last = System.nanoTime();
            if (descend(DEPTH, null, heap / ROUNDS_PER_HEAP) != DEPTH * (DEPTH + 1) / 2) {
                throw new AssertionError("a node on the stack was damaged");
            }
        }
        System.out.println(latest);
        for (byte unused : ballast) {
            if (unused != 0) {
                throw new AssertionError("the ballast was damaged");
            }
        }
        for (int longest : LONGEST) {
            System.out.println(longest);
        }
    }
}
