package jdk.internal.misc;

import cortado.annotation.Setting;
import cortado.annotation.Since;
import cortado.runtime.Platform;

/** The state of a virtual machine that has always finished booting. */
public final class VM {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int FULLY_BOOTED = 4;

    private VM() {}

    public static boolean isBooted() {
        return true;
    }

    public static boolean isShutdown() {
        return false;
    }

    public static boolean isDirectMemoryPageAligned() {
        return false;
    }

    public static int initLevel() {
        return FULLY_BOOTED;
    }

    public static boolean isModuleSystemInited() {
        return true;
    }

    @Since(21)
    public static boolean isJavaLangInvokeInited() {
        return true;
    }

    /** The compiler has refused any other. */
    @Since(25)
    public static boolean isSupportedClassFileVersion(int major, int minor) {
        return true;
    }

    public static boolean isSystemDomainLoader(ClassLoader loader) {
        return loader == null;
    }

    @Setting
    public static String getSavedProperty(String key) {
        return SystemProperties.initial(key);
    }

    /** The nanoseconds from this second of the epoch until now. */
    public static long getNanoTimeAdjustment(long second) {
        return Platform.timeOfDay() - second * NANOS_PER_SECOND;
    }
}
