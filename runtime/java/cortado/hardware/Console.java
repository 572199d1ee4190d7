package cortado.hardware;

/** The driver under {@code System.out}, {@code System.err} and {@code System.in}. */
public interface Console extends Driver {
    /** Sends a byte if the device can take it now, and tells whether it did. */
    boolean offer(byte value);

    /** A byte that has come in, from 0 to 255; -1 if there is none now. */
    int poll();
}
