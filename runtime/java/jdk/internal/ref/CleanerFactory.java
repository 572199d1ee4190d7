package jdk.internal.ref;

import java.lang.ref.Cleaner;
import java.lang.ref.CleanerPatch;

/** The JDK's own cleaner. It has no thread: whoever is about to register something first cleans what has died. */
public final class CleanerFactory {
    private static final Cleaner COMMON = (Cleaner) (Object) new CleanerPatch();

    private CleanerFactory() {}

    public static Cleaner cleaner() {
        cleanDead();
        return COMMON;
    }

    /** Tells whether there was anything to clean. */
    public static boolean cleanDead() {
        boolean any = false;
        for (Object dead; (dead = CleanerImpl.getCleanerImpl(COMMON).queue.poll()) != null; any = true) {
            try {
                ((Cleaner.Cleanable) dead).clean();
            } catch (RuntimeException ignored) {
                // It belongs to an object that is gone, so there is nobody to tell.
            }
        }
        return any;
    }
}
