// Many threads are alive at once and allocate. One overflows its stack, and one dies of an exception.
// stress: no
// board: --stack 8k
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class ManyThreads {
    static int depth(int level) {
        return depth(level + 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 200;
        CountDownLatch started = new CountDownLatch(count), go = new CountDownLatch(1);
        AtomicLong total = new AtomicLong();
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int[] own = {i};
            threads[i] = new Thread(() -> {
                started.countDown();
                try {
                    go.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                StringBuilder text = new StringBuilder();
                for (int j = 0; j < 500; j++) text.append(j + "," + own[0]);
                total.addAndGet(text.length());
            });
            threads[i].start();
        }
        started.await();
        System.gc();
        go.countDown();
        for (Thread thread : threads) thread.join();
        System.out.println(total);

        Thread deep = new Thread(() -> {
            try {
                depth(0);
            } catch (StackOverflowError e) {
                System.out.println("overflowed");
            }
            throw new IllegalStateException("last words");
        }, "deep");
        deep.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + ": " + e.getMessage()));
        deep.start();
        deep.join();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    }
}
