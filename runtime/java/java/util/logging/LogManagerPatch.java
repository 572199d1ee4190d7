package java.util.logging;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.library.JdkSettings;
import cortado.library.Keep;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Has the JDK's default configuration in the image. */
@Patch
final class LogManagerPatch {
    @Alias
    public native void readConfiguration(InputStream properties) throws IOException;

    @Replace
    @Needs("log-manager")
    public void readConfiguration() throws IOException {
        keepStandardClasses();
        String className = System.getProperty("java.util.logging.config.class");
        if (className != null) {
            try {
                Class.forName(className, true, ClassLoader.getSystemClassLoader()).getConstructor().newInstance();
                return;
            } catch (ReflectiveOperationException failure) {
                System.err.println("Logging configuration class \"" + className + "\" failed\n" + failure);
            }
        }
        String path = System.getProperty("java.util.logging.config.file");
        try (InputStream properties =
                path == null ? new ByteArrayInputStream(Defaults.TEXT) : new FileInputStream(path)) {
            readConfiguration(properties);
        }
    }

    /** There is no phase of booting, so no logger is temporary. */
    @Redirect("jdk.internal.logger.BootstrapLogger.redirectTemporaryLoggers")
    private static void redirectTemporaryLoggers() {}

    /** A configuration may name these. */
    private static void keepStandardClasses() {
        Keep.named("java.util.logging.ConsoleHandler");
        Keep.named("java.util.logging.FileHandler");
        Keep.named("java.util.logging.MemoryHandler");
        Keep.named("java.util.logging.SimpleFormatter");
        Keep.named("java.util.logging.XMLFormatter");
    }

    private static final class Defaults {
        static final byte[] TEXT = JdkSettings.read("conf/logging.properties");
    }
}
