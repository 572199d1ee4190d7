import cortado.c.CExport;
import cortado.c.CFunction;
import cortado.c.Pointer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Java's threads and those of workers.c share a queue and a semaphore, through the port for POSIX threads. */
public class Workers {
    private static final List<String> TAKEN = new ArrayList<>();
    private static final AtomicLong MADE = new AtomicLong();

    @CFunction("queue_take")
    static native void take(int[] item);

    @CFunction("sem_post")
    static native int post(Pointer semaphore);

    @CExport("workers_start")
    static void start(int count, Pointer done) {
        for (int i = 0; i < count; i++) {
            new Thread(() -> work(done)).start();
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    }

    /** C's threads allocate too. */
    @CExport("workers_make")
    static int make(int number) {
        MADE.addAndGet(number);
        return Integer.parseInt(String.valueOf(number));
    }

    @CExport("workers_report")
    static void report() throws InterruptedException, IOException {
        long sum = 0;
        synchronized (TAKEN) {
            for (String text : TAKEN) {
                sum += Integer.parseInt(text);
            }
            TAKEN.wait(1);
        }
        long start = System.nanoTime();
        Thread.sleep(5);
        boolean hasClocks = System.nanoTime() - start >= 5_000_000 && System.currentTimeMillis() > 1_600_000_000_000L;
        System.out.println("made " + MADE.get() + ", took " + sum + ", clocks " + hasClocks + ", input " + System.in.read());
    }

    private static int recurse() {
        return recurse() + 1;
    }

    private static void work(Pointer done) {
        try {
            recurse();
        } catch (StackOverflowError expected) {
            int[] item = new int[1];
            for (take(item); item[0] != 0; take(item)) {
                synchronized (TAKEN) {
                    TAKEN.add(String.valueOf(item[0]));
                }
            }
        }
        post(done);
    }
}
