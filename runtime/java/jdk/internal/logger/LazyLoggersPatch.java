package jdk.internal.logger;

import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.PlainLogger;

/** The JDK's own rare messages do not bring in a framework for logging, but use one that the program has. */
@Patch
final class LazyLoggersPatch {
    @Replace
    public static System.Logger getLazyLogger(String name, Module module) {
        return hasLogManager() || hasFinder() ? LazyLoggers.getLoggerFromFinder(name, module) : new PlainLogger(name);
    }

    @Has("log-manager")
    private static native boolean hasLogManager();

    @Has("service:java.lang.System$LoggerFinder")
    private static native boolean hasFinder();
}
