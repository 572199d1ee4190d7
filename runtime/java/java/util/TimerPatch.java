package java.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.lang.ref.Cleaner;

@Patch
final class TimerPatch {
    /** The JDK's own cleaner has no thread, and an abandoned timer must stop even if the program does nothing more. */
    @Redirect("jdk.internal.ref.CleanerFactory.cleaner")
    private static Cleaner threadedCleaner() {
        return Reaper.CLEANER;
    }

    private static final class Reaper {
        static final Cleaner CLEANER = Cleaner.create();
    }
}
