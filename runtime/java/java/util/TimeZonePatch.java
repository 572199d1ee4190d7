package java.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.library.DeviceZone;

@Patch
final class TimeZonePatch {
    @Replace
    private static String getSystemTimeZoneID(String javaHome) {
        return DeviceZone.name();
    }

    @Replace
    private static String getSystemGMTOffsetID() {
        return DeviceZone.offset();
    }

    @Redirect("java.lang.System.getProperties")
    @Since(25)
    private static Properties properties() {
        return SystemProperties.view();
    }

    /** The JDK notes the zone in {@code user.timezone}, which would bring in the table of properties. */
    @Redirect("java.util.Properties.setProperty")
    private static Object forget(Properties properties, String key, String value) {
        return null;
    }
}
