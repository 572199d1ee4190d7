package jdk.internal.util;

import cortado.annotation.Since;
import java.util.Objects;

/** The values that some properties had when the program started. Each is found only if it is asked for. */
public final class StaticProperty {
    private StaticProperty() {}

    public static String javaHome() {
        return SystemProperties.builtIn("java.home");
    }

    public static String userHome() {
        return SystemProperties.initial("user.home");
    }

    public static String userDir() {
        return SystemProperties.workingDirectory();
    }

    public static String userName() {
        return SystemProperties.initial("user.name");
    }

    public static String javaIoTmpDir() {
        return SystemProperties.builtIn("java.io.tmpdir");
    }

    public static String javaLibraryPath() {
        return SystemProperties.builtIn("java.library.path");
    }

    public static String sunBootLibraryPath() {
        return "";
    }

    public static String jdkSerialFilter() {
        return SystemProperties.builtIn("jdk.serialFilter");
    }

    public static String jdkSerialFilterFactory() {
        return SystemProperties.builtIn("jdk.serialFilterFactory");
    }

    public static String nativeEncoding() {
        return "UTF-8";
    }

    @Since(21)
    public static String fileEncoding() {
        return nativeEncoding();
    }

    @Since(21)
    public static String jnuEncoding() {
        return nativeEncoding();
    }

    @Since(21)
    public static String javaPropertiesDate() {
        return SystemProperties.builtIn("java.properties.date");
    }

    @Since(21)
    public static String javaLocaleUseOldISOCodes() {
        return Objects.requireNonNullElse(SystemProperties.builtIn("java.locale.useOldISOCodes"), "");
    }
}
