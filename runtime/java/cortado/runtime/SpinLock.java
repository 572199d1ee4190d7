package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Guards a few uninterruptible instructions, so it is always free while the world is stopped. */
@Uninterruptible
final class SpinLock extends Futex {
    private static final int SPINS_BEFORE_YIELD = 100;
    private static final int SPINS_BEFORE_SLEEP = 200;

    @Inline
    void lock() {
        if (Parts.threads() && !claim()) {
            contend();
        }
    }

    @Inline
    void unlock() {
        if (Parts.threads()) {
            Fences.release();
            set(0);
        }
    }

    @Cold
    private void contend() {
        for (int spins = 0; get() != 0 || !claim(); spins++) {
            if (spins >= SPINS_BEFORE_SLEEP) {
                Platform.standAside();
            } else if (spins >= SPINS_BEFORE_YIELD) {
                Platform.yieldProcessor();
            }
        }
    }
}
