package cortado.hardware;

/** The driver under {@link Interrupts}. It starts with every line disabled, and is called with interrupts masked. */
public interface InterruptController extends Driver {
    int NONE = -1;

    void enable(int line);

    void disable(int line);

    /**
     * The line that has interrupted the CPU, or {@link #NONE}.
     *
     * @param cause the number of the CPU's vector, or on MIPS its Cause register
     */
    int accept(int cause);

    /** Follows the handler of a line that was accepted. */
    default void finish(int line) {}
}
