import cortado.c.CExport;
import cortado.c.Pointer;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Two Java threads beside the tasks of main.c. One sums up their readings, and the other keeps the collector busy. */
public class Meter {
    private static volatile String summary;
    private static volatile int collections;
    private static volatile int[] garbage = {};

    @CExport("meter_start")
    static void start(Pointer readings, Pointer batchIsReady, int batchSize) {
        launch("meter", 8, () -> measure(readings, batchIsReady, batchSize));
        launch("churn", 2, Meter::churn);
    }

    @CExport("meter_summary")
    static String summary() {
        return summary;
    }

    private static void launch(String name, int priority, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setPriority(priority);
        thread.start();
    }

    private static void measure(Pointer readings, Pointer batchIsReady, int batchSize) {
        for (int number = 1; ; number++) {
            int before = collections;
            List<Integer> batch = new ArrayList<>();
            while (batch.size() < batchSize) {
                batch.add(FreeRtos.receive(readings));
            }
            int sum = 0;
            for (int reading : batch) {
                sum += reading;
            }
            summary = "batch " + number + ": sum " + sum + ", across " + (collections - before) + " collections";
            FreeRtos.give(batchIsReady);
        }
    }

    private static void churn() {
        while (true) {
            for (WeakReference<Object> witness = new WeakReference<>(new Object()); !witness.refersTo(null); ) {
                garbage = new int[garbage.length % 40 + 1];
            }
            collections++;
        }
    }
}
