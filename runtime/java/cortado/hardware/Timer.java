package cortado.hardware;

/** The driver under the clocks, sleeping and the scheduler. It is called with interrupts masked. */
public interface Timer extends Driver {
    /** The line of a timer that interrupts the CPU directly. */
    int NO_LINE = -1;

    /** Ticks per second. It is asked at build time. */
    int frequency();

    /** Its line of the interrupt controller. */
    int line();

    /** The ticks since it was last asked, as an unsigned number. It is asked after each alarm. */
    int elapsed();

    /** Ends the last interrupt, and asks for the next after so many ticks. It may come sooner. */
    void setAlarm(int ticks);
}
