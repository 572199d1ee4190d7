import cortado.hardware.Interrupts;
import cortado.hardware.Port;
import cortado.hardware.Register;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Interrupt handlers. The arguments are a line, and an address and a value each to raise and to lower it, in hexadecimal.
 * One more makes the handler fail. Each nested class is a {@code main} for one kind of device.
 */
public class Handlers {
    private static final int[] DEVICE = new int[5];
    private static final AtomicInteger SHARED = new AtomicInteger();

    private static volatile int calls;
    private static volatile double scratch = 1;
    private static volatile Thread sleeper;
    private static int[] table = new int[1];
    private static Bus bus;

    private interface Bus {
        void write(int address, int value);
    }

    static class Words {
        public static void main(String[] args) {
            run(Register::write32, args);
            sleeper = Thread.currentThread();
            int before = calls;
            raise();
            awaitCall(before);
        }
    }

    static class Bytes {
        public static void main(String[] args) throws InterruptedException {
            run(Register::write8, args);
            wakeThread();
        }
    }

    static class Ports {
        public static void main(String[] args) throws InterruptedException {
            run(Port::write8, args);
            wakeThread();
        }
    }

    private static void raise() {
        bus.write(DEVICE[1], DEVICE[2]);
    }

    private static void handle() {
        bus.write(DEVICE[3], DEVICE[4]);
        scratch = scratch * 1.5 + calls / 3.0;
        SHARED.addAndGet(table[0] + 1);
        calls++;
        LockSupport.unpark(sleeper);
    }

    private static void settle() {
        for (long start = System.nanoTime(); System.nanoTime() - start < 200_000; ) {}
    }

    /** Many live values, of both kinds, with interrupts in between if asked. */
    private static double churn(boolean interrupted) {
        double a = 1, b = 2, c = 3, d = 4;
        long e = 5, f = 6;
        for (int i = 0; i < 200; i++) {
            if (interrupted) {
                raise();
            }
            a = a * 0.5 + b;
            b = b * 0.25 + c;
            c = c > d ? c - 1.5 : c + d / 3;
            d = d * 0.75 + i;
            e = e * 31 + f;
            f ^= e >>> 7;
        }
        return a + b + c + d + (e ^ f) % 1000;
    }

    private static void awaitCall(int before) {
        while (calls == before) {
            LockSupport.park();
        }
        System.out.println("woken");
    }

    private static void wakeThread() throws InterruptedException {
        int before = calls;
        sleeper = new Thread(() -> awaitCall(before));
        sleeper.start();
        Thread.sleep(1);
        raise();
        sleeper.join();
    }

    private static void run(Bus device, String[] args) {
        bus = device;
        for (int i = 0; i < DEVICE.length; i++) {
            for (char digit : args[i].toCharArray()) {
                DEVICE[i] = DEVICE[i] * 16 + "0123456789abcdef".indexOf(digit);
            }
        }
        Interrupts.attach(DEVICE[0], Handlers::handle);
        if (args.length > DEVICE.length) {
            table = new int[0];
        }
        raise();
        while (calls == 0) {}
        System.out.println("handled " + calls);

        Interrupts.critical(() -> {
            Interrupts.critical(Handlers::raise);
            settle();
            table[0] = calls;
        });
        settle();
        System.out.println("masked " + table[0] + ", then " + calls);

        Interrupts.setEnabled(DEVICE[0], false);
        raise();
        settle();
        int whileDisabled = calls;
        Interrupts.setEnabled(DEVICE[0], true);
        settle();
        System.out.println("disabled " + whileDisabled + ", then " + calls);

        System.out.println("registers " + (churn(true) == churn(false)));
        settle();

        try {
            Interrupts.attach(1000, Handlers::handle);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
