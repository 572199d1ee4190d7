package java.util.concurrent;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.runtime.Platform;
import java.util.concurrent.atomic.AtomicLong;

/** Reads the clock when a thread first needs a seed, so that the class can be initialised at build time. */
@Patch
final class ThreadLocalRandomPatch {
    @Redirect("java.lang.System.currentTimeMillis")
    private static long noTimeOfDay() {
        return 0;
    }

    @Redirect("java.lang.System.nanoTime")
    private static long noSteadyTime() {
        return 0;
    }

    @Redirect("java.util.concurrent.atomic.AtomicLong.getAndAdd")
    private static long nextSeed(AtomicLong seeder, long step) {
        return seeder.getAndAdd(step) ^ Platform.timeOfDay();
    }
}
