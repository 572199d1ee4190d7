package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** The answers of a platform that has one CPU, and no processes, files or pages. */
@Patch
final class PlatformInFirmwarePatch {
    private PlatformInFirmwarePatch() {}

    @Replace
    @Uninterruptible
    public static Address environment() {
        return ObjectHeader.element(Firmware.NO_ENVIRONMENT, 0);
    }

    @Replace
    public static String workingDirectory() {
        return "/";
    }

    @Replace
    public static int pageSize() {
        return Ram.GRAIN;
    }

    @Replace
    public static int processorCount() {
        return 1;
    }

    @Replace
    public static void nameThread(String name) {}

    @Replace
    @Uninterruptible
    static void discard(Address start, Address end) {}
}
