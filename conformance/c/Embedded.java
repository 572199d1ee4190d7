/** What embedding.c calls through the invocation API. */
public class Embedded {
    private static int calls;

    static native int fromHost(int x);

    static synchronized String greet(int number) {
        System.gc();
        calls++;
        return System.getProperty("greeting") + " " + fromHost(number) + " from " + Thread.currentThread().getName();
    }

    static void finish() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook after " + calls + " calls")));
        Thread first = Thread.currentThread();
        new Thread(() -> {
            try {
                first.join();
            } catch (InterruptedException unexpected) {
                return;
            }
            System.out.println("the last thread ends");
        }).start();
    }
}
