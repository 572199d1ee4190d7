import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that C has started attach, allocate and collect beside Java's own, and hold critical arrays meanwhile. */
public class Attached {
    private static final ConcurrentSkipListSet<String> SEEN = new ConcurrentSkipListSet<>();
    private static final AtomicLong TOTAL = new AtomicLong();

    private static volatile Thread last;

    static native void inThreads(int count, int rounds);

    static native void fill(byte[] bytes, byte value);

    static void work(int round) {
        Thread self = last = Thread.currentThread();
        SEEN.add(self.getName() + " " + self.isDaemon() + " " + self.getThreadGroup().getName());
        byte[] bytes = new byte[1000 + round];
        fill(bytes, (byte) round);
        for (byte value : bytes) {
            TOTAL.addAndGet(value);
        }
        if (round % 16 == 0) {
            System.gc();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.loadLibrary("attached");
        Thread own = new Thread(() -> inThreads(1, 40), "own");
        own.start();
        inThreads(3, 40);
        own.join();
        last.join();
        System.out.println(SEEN + " " + TOTAL + " " + last.isAlive());
    }
}
