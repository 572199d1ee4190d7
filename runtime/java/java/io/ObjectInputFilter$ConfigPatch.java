package java.io;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.util.ResourceBundle;

/** Filters are set by system properties or by the program. They log nothing, which keeps the logging framework out. */
@Patch
final class ObjectInputFilter$ConfigPatch {
    @Redirect("java.lang.System.getLogger")
    static System.Logger silentLogger(String name) {
        return new Silent(name);
    }

    @Redirect("java.security.Security.getProperty")
    private static String noSecurityProperty(String key) {
        return null;
    }

    record Silent(String getName) implements System.Logger {
        @Override
        public boolean isLoggable(Level level) {
            return false;
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {}

        @Override
        public void log(Level level, ResourceBundle bundle, String format, Object... arguments) {}
    }
}
