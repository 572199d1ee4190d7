package jdk.internal.misc;

import cortado.annotation.Since;

/** There is no archive of classes to share: the image does that job. */
public final class CDS {
    private CDS() {}

    public static void initializeFromArchive(Class<?> type) {}

    /** Salts the order of {@code Set.of} and {@code Map.of}. Any value but 0 makes it the same in every build. */
    public static long getRandomSeedForDumping() {
        return 1;
    }

    @Since(25)
    public static boolean isUsingArchive() {
        return false;
    }

    @Since(25)
    public static boolean isDumpingStaticArchive() {
        return false;
    }

    @Since(25)
    public static boolean isSingleThreadVM() {
        return false;
    }
}
