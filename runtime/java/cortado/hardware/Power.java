package cortado.hardware;

/** The driver that ends the program. Without one, or if it returns, the CPU waits with interrupts masked. */
public interface Power extends Driver {
    void off(int status);
}
