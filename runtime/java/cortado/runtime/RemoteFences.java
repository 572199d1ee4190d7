package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Moves the cost of a fence from each thread that returns from C, which is often, to the thread that stops the others,
 * which is seldom. Linux can make every thread of a process pass a fence, from 4.14 on. Elsewhere each fences for itself.
 */
@Uninterruptible
final class RemoteFences {
    /** Asking takes milliseconds once a process has threads, as the host of a library may. */
    private static final boolean IS_POSSIBLE = Build.WITH_C && !Build.IS_LIBRARY && !Build.IN_FIRMWARE;

    private static final int PRIVATE_EXPEDITED = 1 << 3;
    private static final int REGISTER_PRIVATE_EXPEDITED = 1 << 4;

    private static boolean isGranted;

    private RemoteFences() {}

    /** Only while Java has one thread. */
    static void ask() {
        if (IS_POSSIBLE && Parts.threads()) {
            isGranted = command(REGISTER_PRIVATE_EXPEDITED);
        }
    }

    /** A full fence, but only against a thread that calls {@link #heavy}. */
    @Inline
    static void light() {
        if (!IS_POSSIBLE || !isGranted) {
            Fences.full();
        }
    }

    /** Completes every {@link #light} fence of other threads. */
    @Inline
    static void heavy() {
        if (IS_POSSIBLE && isGranted && !Safepoints.next(Safepoints.contexts).isZero() && !command(PRIVATE_EXPEDITED)) {
            Platform.fatal("the system call membarrier, which worked at the start, has failed\n");
        }
    }

    private static boolean command(int command) {
        return Linux.call(Linux.MEMBARRIER, Address.of(command), Address.zero(), Address.zero()).isZero();
    }
}
