package sun.security.action;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Setting;
import java.util.Properties;

@Patch
final class GetPropertyActionPatch {
    @Alias
    @Setting
    public static native String privilegedGetProperty(String key);

    @Alias
    @Setting
    public static native String privilegedGetProperty(String key, String fallback);

    @Replace
    public static Properties privilegedGetProperties() {
        return SystemProperties.view();
    }
}
