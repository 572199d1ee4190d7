import cortado.realtime.PeriodicThread;
import cortado.realtime.RealtimeThread;

/**
 * Holds a simulated motor at its speed with a 1 kHz control loop, while the main thread allocates as fast as it can.
 *
 * <pre>
 * cortado run --board lm3s6965evb --gc incremental -Os examples/ControlLoop.java
 * </pre>
 */
public class ControlLoop {
    private static final long PERIOD_NANOS = 1_000_000;
    private static final int WANTED_SPEED = 3000;

    private record Reading(int speed, int[] samples, Reading before) {}

    /** A proportional and integral controller, and the motor that it drives. It allocates nothing. */
    private static final class Motor implements Runnable {
        volatile int speed;
        private int errorSum;

        @Override
        public void run() {
            int error = WANTED_SPEED - speed;
            errorSum += error;
            int drive = 4 * error + errorSum / 8;
            speed += (drive - speed) / 16;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int periods = args.length > 0 ? Integer.parseInt(args[0]) : 500;
        Motor motor = new Motor();
        PeriodicThread control = new PeriodicThread(RealtimeThread.HIGHEST, PERIOD_NANOS, motor);
        control.start();

        Reading[] logs = new Reading[16];
        long readings = 0;
        while (control.steps() < periods) {
            int log = (int) (readings++ % logs.length);
            logs[log] = new Reading(motor.speed, new int[log], readings % 7 == 0 ? null : logs[log]);
        }
        control.interrupt();
        control.join();

        System.out.println("speed: " + motor.speed);
        System.out.println("missed periods: " + control.missedPeriods());
        System.out.println("worst delay: " + control.worstDelayNanos() / 1000 + " us");
        System.out.println("readings: " + readings);
    }
}
