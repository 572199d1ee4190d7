package cortado.runtime;

import cortado.annotation.Uninterruptible;

/**
 * The standard streams, which share the board's console.
 *
 * <p>For {@code cortado run}, an {@link #ESCAPE} starts a message, so that it can keep the streams apart and learn
 * the exit status. Any other image sends only the program's bytes.
 */
final class Terminal {
    static final int OUTPUT = 1;
    static final int ERROR = 2;

    /** Twice, it stands for itself. Before a descriptor's number, it says which stream follows. */
    private static final int ESCAPE = 0x10;

    // What else can follow it: a request for input, the exit status, and from the host the end of the input.
    private static final int WANTS_INPUT = 0;
    private static final int EXIT = 3;
    private static final int END_OF_INPUT = 4;

    private static final int NANOS_BETWEEN_POLLS = 50_000;

    /** An element is not a constant, so both kinds of image have the same code at the same addresses. */
    private static final int[] HOSTED = {(int) BoardFile.number("hosted")};

    private static int stream;
    private static boolean hasAsked;
    private static boolean isEscaped;
    private static boolean hasEnded;

    private Terminal() {}

    /** Sends a byte if the device can take it now. */
    @Uninterruptible
    static boolean offer(int descriptor, byte value) {
        if (!isHosted()) {
            return Board.CONSOLE.offer(value);
        }
        if (stream != descriptor) {
            announce(stream = descriptor);
        }
        if (value == ESCAPE) {
            send(ESCAPE);
        }
        send(value);
        return true;
    }

    /** Writes to standard error, when nothing may be allocated. */
    @Uninterruptible
    static void complain(byte[] bytes, int count) {
        for (int i = 0; i < count; i++) {
            complain(bytes[i]);
        }
    }

    @Uninterruptible
    static void complain(byte value) {
        while (!offer(ERROR, value)) {}
    }

    @Uninterruptible
    static void reportExit(int status) {
        if (isHosted()) {
            announce(EXIT);
            send(status);
        }
    }

    /** Waits for one byte, and takes those that have come with it. Gives 0 at the end of the input. */
    static int read(byte[] bytes, int offset, int count) {
        int done = 0;
        while (done < count && !hasEnded) {
            int value = receive();
            if (value >= 0) {
                bytes[offset + done++] = (byte) value;
            } else if (done > 0) {
                break;
            } else {
                Threads.current().parker.doze(NANOS_BETWEEN_POLLS);
            }
        }
        return done;
    }

    /** Negative if there is no byte now. */
    @Uninterruptible
    private static int receive() {
        if (isHosted() && !hasAsked) {
            hasAsked = true;
            announce(WANTS_INPUT);
        }
        int value = Board.CONSOLE.poll();
        if (!isHosted() || value < 0) {
            return value;
        }
        hasEnded = isEscaped && value == END_OF_INPUT;
        isEscaped = !isEscaped && value == ESCAPE;
        return hasEnded || isEscaped ? -1 : value;
    }

    @Uninterruptible
    private static boolean isHosted() {
        return ObjectHeader.element(HOSTED, 0).loadVolatileInt(0) != 0;
    }

    @Uninterruptible
    private static void announce(int message) {
        send(ESCAPE);
        send(message);
    }

    @Uninterruptible
    private static void send(int value) {
        while (!Board.CONSOLE.offer((byte) value)) {}
    }
}
