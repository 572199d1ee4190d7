import cortado.c.CFunction;
import cortado.c.CVariable;
import cortado.hardware.Interrupts;

/** On a board, interrupts come while C has the CPU, and their handler calls C. It needs nothing from libgcc. */
public class Interrupted {
    private static volatile Thread interrupted;
    private static volatile int[] garbage = {};
    private static volatile boolean isDone;

    @CVariable("device_line")
    static native int line();

    @CFunction(value = "serve_device", leaf = true)
    static native void serve();

    /** Raises the interrupt, and waits for its handler. Tells whether C's registers came through. */
    @CFunction("suffer_interrupt")
    static native boolean suffer();

    /** By JNI. It has an interrupt for each element, and gives the sum of {@link #square} for them. */
    static native int sumOfSquares(int[] numbers);

    static int square(int number) {
        System.gc();
        Thread.yield();
        return new int[] {number}[0] * number;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Interrupts.attach(line(), () -> {
            interrupted = Thread.currentThread();
            serve();
        });
        Thread other = new Thread(() -> {
            while (!isDone) {
                garbage = new int[suffer() ? garbage.length % 50 + 1 : -1];
                Thread.yield();
            }
        });
        other.start();
        System.out.println(sumOfSquares(new int[] {1, 2, 3, 4}));
        isDone = true;
        other.join();
        System.out.println(suffer() && interrupted == Thread.currentThread());
    }
}
