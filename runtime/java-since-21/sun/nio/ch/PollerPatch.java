package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Descriptors;
import cortado.system.Errno;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** A virtual thread has a kernel thread of its own, which can simply wait for the descriptor. */
@Patch(replacesInitializer = true)
final class PollerPatch {
    /** An interrupt does not end the system call, so it returns this often. Its callers then try again. */
    private static final long LONGEST_WAIT_MILLIS = 50;

    @Replace
    static void poll(int descriptor, int events, long nanos, BooleanSupplier isOpen) throws IOException {
        if (isOpen.getAsBoolean()) {
            await(descriptor, events, nanos);
        }
    }

    @Replace
    @Since(25)
    static void pollSelector(int descriptor, long nanos) throws IOException {
        await(descriptor, Descriptors.POLLIN, nanos);
    }

    /** {@link NativeThread#signal} does that. */
    @Replace
    static void stopPoll(int descriptor, int events) {}

    private static void await(int descriptor, int events, long nanos) throws IOException {
        if (!Thread.currentThread().isInterrupted()) {
            long millis = nanos == 0 ? LONGEST_WAIT_MILLIS : Math.ceilDiv(nanos, 1_000_000);
            Errno.check(Descriptors.poll(descriptor, events, Math.min(millis, LONGEST_WAIT_MILLIS)));
        }
    }
}
