// Collections while threads allocate, swap trees, sleep holding the only reference, or spin without calling anything.
// stress: 2000
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class GcUnderThreads {
    record Tree(Tree left, Tree right, long key, byte[] ballast) {
        static Tree build(int depth, long key) {
            return depth == 0 ? new Tree(null, null, key, new byte[200]) : new Tree(build(depth - 1, key * 2), build(depth - 1, key * 2 + 1), key, null);
        }

        int verify(long expected) {
            if (key != expected) throw new AssertionError("damaged tree");
            return left == null ? ballast.length / 200 : 1 + left.verify(key * 2) + right.verify(key * 2 + 1);
        }
    }

    static volatile boolean stop;

    public static void main(String[] args) throws Exception {
        AtomicReferenceArray<Tree> exchange = new AtomicReferenceArray<>(8);
        for (int i = 0; i < 8; i++) exchange.set(i, Tree.build(6, i));
        long[] counts = new long[6];
        CountDownLatch done = new CountDownLatch(4);
        Thread[] threads = new Thread[6];
        for (int t = 0; t < 4; t++) {
            int id = t;
            threads[t] = new Thread(() -> {
                try {
                    Tree own = Tree.build(8, id);
                    for (int round = 0; round < 600; round++) {
                        Tree foreign = exchange.getAndSet((round + id) & 7, Tree.build(6, (long) round << 32 | id));
                        counts[id] += foreign.verify(foreign.key);
                        if (round == 100 + id * 120) System.gc();
                    }
                    counts[id] += own.verify(id);
                } finally { done.countDown(); }
            });
        }
        threads[4] = new Thread(() -> {
            Tree own = Tree.build(7, 44);
            try { done.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
            counts[4] = own.verify(44);
        });
        threads[5] = new Thread(() -> {
            Tree own = Tree.build(7, 55);
            while (!stop) { }
            counts[5] = own.verify(55);
        });
        for (int t = 5; t >= 0; t--) threads[t].start();
        done.await();
        stop = true;
        for (int t = 0; t < 6; t++) { threads[t].join(); System.out.println("thread " + t + " verified " + counts[t]); }
    }
}
