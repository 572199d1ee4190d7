/** Queues jobs in a ring of bytes until the engine is ready. */
public class Spooler implements Feature {
    private static final byte[] RING = new byte[4096];
    private static int written;

    @Override
    public String process(byte[] job) {
        for (byte value : job) {
            RING[written++ & RING.length - 1] = value;
        }
        return Math.min(written, RING.length) + " bytes are waiting";
    }
}
