package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Setting;
import cortado.annotation.Unsupported;
import cortado.runtime.ArrayCopy;
import cortado.runtime.Build;
import cortado.runtime.ObjectHeader;
import cortado.runtime.Platform;
import cortado.runtime.StandardInput;
import cortado.runtime.StandardOutput;
import cortado.runtime.jni.Libraries;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Properties;

@Patch(replacesInitializer = true)
public final class SystemPatch {
    private static final int INPUT_BYTES = Build.IN_FIRMWARE ? 64 : 8192;

    // Not final, so that no initialiser takes them for constants.
    @Replace public static InputStream in = new BufferedInputStream(new StandardInput(), INPUT_BYTES);
    @Replace public static PrintStream out = new PrintStream(new StandardOutput(1));
    @Replace public static PrintStream err = new PrintStream(new StandardOutput(2));

    private SystemPatch() {}

    /** Makes the object that {@code SharedSecrets} hands out. */
    @Alias
    public static native void setJavaLangAccess();

    @Alias
    private static native void checkKey(String key);

    @Replace
    public static void setIn(InputStream stream) {
        in = stream;
    }

    @Replace
    public static void setOut(PrintStream stream) {
        out = stream;
    }

    @Replace
    public static void setErr(PrintStream stream) {
        err = stream;
    }

    @Replace
    public static void arraycopy(Object source, int from, Object target, int to, int count) {
        ArrayCopy.copy(source, from, target, to, count);
    }

    @Replace
    public static int identityHashCode(Object object) {
        return object == null ? 0 : ObjectHeader.identityHash(object);
    }

    @Replace
    public static String lineSeparator() {
        return "\n";
    }

    @Replace
    @SuppressWarnings("removal")
    public static SecurityManager getSecurityManager() {
        return null;
    }

    @Replace
    public static long currentTimeMillis() {
        return Platform.timeOfDay() / 1_000_000;
    }

    @Replace
    public static long nanoTime() {
        return Platform.steadyTime();
    }

    @Replace
    @Setting
    public static String getProperty(String key) {
        checkKey(key);
        return SystemProperties.get(key);
    }

    @Replace
    @Setting
    public static String getProperty(String key, String fallback) {
        String value = getProperty(key);
        return value == null ? fallback : value;
    }

    @Replace
    @Needs(value = "computed-settings", ifComputed = true)
    public static String setProperty(String key, String value) {
        checkKey(key);
        return (String) getProperties().setProperty(key, value);
    }

    @Replace
    @Needs(value = "computed-settings", ifComputed = true)
    public static String clearProperty(String key) {
        checkKey(key);
        return (String) getProperties().remove(key);
    }

    /** The JDK would first copy the whole environment into a table. */
    @Replace
    public static String getenv(String name) {
        int length = name.length();
        String entry;
        for (int i = 0; (entry = Platform.environmentEntry(i)) != null; i++) {
            if (entry.indexOf('=') == length && entry.startsWith(name)) {
                return entry.substring(length + 1);
            }
        }
        return null;
    }

    @Replace
    @Needs(value = "computed-settings", ifComputed = true)
    public static Properties getProperties() {
        return SystemProperties.table();
    }

    @Replace
    @Needs(value = "computed-settings", ifComputed = true)
    public static void setProperties(Properties properties) {
        SystemProperties.replace(properties);
    }

    @Replace
    public static void load(String path) {
        Libraries.load(path);
    }

    @Replace
    public static void loadLibrary(String name) {
        Libraries.loadByName(name);
    }

    @Replace
    public static String mapLibraryName(String name) {
        return "lib".concat(name).concat(".so");
    }

    @Replace
    @Unsupported("a security manager")
    @SuppressWarnings("removal")
    public static native void setSecurityManager(SecurityManager manager);
}
