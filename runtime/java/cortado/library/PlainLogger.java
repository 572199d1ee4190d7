package cortado.library;

import java.util.ResourceBundle;

/** Prints what is information or worse to standard error. */
public final class PlainLogger implements System.Logger {
    private final String name;

    public PlainLogger(String name) {
        this.name = name;
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public boolean isLoggable(Level level) {
        return level != Level.OFF && level.getSeverity() >= Level.INFO.getSeverity();
    }

    @Override
    public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {
        if (isLoggable(level)) {
            System.err.println(level.getName() + ": " + message);
            if (thrown != null) {
                thrown.printStackTrace();
            }
        }
    }

    @Override
    public void log(Level level, ResourceBundle bundle, String format, Object... values) {
        if (isLoggable(level)) {
            for (int i = 0; values != null && i < values.length; i++) {
                format = format.replace("{" + i + "}", String.valueOf(values[i]));
            }
            log(level, bundle, format, (Throwable) null);
        }
    }
}
