import cortado.hardware.Interrupts;
import cortado.hardware.Register;
import java.util.concurrent.locks.LockSupport;

/** Blinks the lamp of an LM3S811 from a timer's interrupt. */
public class Lamp {
    private static final Register TIMER_CLOCKS = new Register(0x400fe104);
    private static final Register PORT_CLOCKS = new Register(0x400fe108);

    private static final int PIN = 1 << 5;
    private static final Register LAMP = new Register(0x40006000 + 4 * PIN);
    private static final Register DIRECTIONS = new Register(0x40006400);

    private static final int TIMER_LINE = 19;
    private static final Register TIMER_MODE = new Register(0x40030004);
    private static final Register TIMER_CONTROL = new Register(0x4003000c);
    private static final Register TIMER_INTERRUPTS = new Register(0x40030018);
    private static final Register TIMER_CLEAR = new Register(0x40030024);
    private static final Register TIMER_PERIOD = new Register(0x40030028);
    private static final int REPEATS = 2;

    private static volatile int blinks;

    public static void main(String[] args) {
        TIMER_CLOCKS.setBits(1 << 16);
        PORT_CLOCKS.setBits(1 << 2);
        DIRECTIONS.setBits(PIN);

        Thread main = Thread.currentThread();
        Interrupts.attach(TIMER_LINE, () -> {
            TIMER_CLEAR.set(1);
            LAMP.set(LAMP.get() ^ PIN);
            blinks++;
            LockSupport.unpark(main);
        });
        TIMER_MODE.set(REPEATS);
        TIMER_PERIOD.set(1_250_000);
        TIMER_INTERRUPTS.set(1);
        TIMER_CONTROL.set(1);

        while (blinks < 4) {
            LockSupport.park();
        }
        System.out.println("the lamp has blinked");
    }
}
