package java.lang;

import cortado.annotation.Fold;
import cortado.annotation.Setting;
import cortado.runtime.Build;
import cortado.runtime.Platform;
import cortado.runtime.jni.Libraries;
import cortado.system.Accounts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/**
 * The system properties. They become a table only when the program asks for one or changes them;
 * until then a look-up searches constants.
 */
public final class SystemProperties {
    /** Keys and values in turn. A later entry overrides an earlier one. */
    private static final String[] BUILT_IN = standardAndGiven();

    /** Those that describe the process, which only it can find out. */
    private static final String[] OF_PROCESS = {"user.dir", "user.home", "user.name", "os.version"};

    private static String workingDirectory = builtIn("user.dir");
    private static Properties table;

    private SystemProperties() {}

    /** The value that the build gave a property; null if it gave none. */
    @Fold
    public static String builtIn(String key) {
        for (int i = BUILT_IN.length - 2; i >= 0; i -= 2) {
            if (BUILT_IN[i].equals(key)) {
                return BUILT_IN[i + 1];
            }
        }
        return null;
    }

    /** The value that a property has when the program starts. */
    public static String initial(String key) {
        String value = builtIn(key);
        return value != null ? value : switch (key) {
            case "user.dir" -> workingDirectory();
            case "user.home" -> orVariable(Accounts.homeOf(Accounts.currentUser()), "HOME");
            case "user.name" -> orVariable(Accounts.USERS.nameOf(Accounts.currentUser()), "USER");
            case "os.version" -> Platform.systemVersion();
            default -> null;
        };
    }

    /** The present value of a property that does not describe the process. It needs less code than any other. */
    @Setting
    public static String setting(String key) {
        return table == null ? builtIn(key) : table.getProperty(key);
    }

    /** The initial value of "user.dir". */
    public static String workingDirectory() {
        if (workingDirectory == null) {
            workingDirectory = Platform.workingDirectory();
        }
        return workingDirectory;
    }

    static String get(String key) {
        return table == null ? initial(key) : table.getProperty(key);
    }

    /** For code of the JDK that only looks up keys. It needs no table, which would describe the process. */
    @SuppressWarnings("serial")
    public static Properties view() {
        return new Properties() {
            @Override
            public String getProperty(String key) {
                return System.getProperty(key);
            }
        };
    }

    static Properties table() {
        if (table == null) {
            table = new Properties();
            for (String key : OF_PROCESS) {
                table.put(key, initial(key));
            }
            for (int i = 0; i < BUILT_IN.length; i += 2) {
                table.put(BUILT_IN[i], BUILT_IN[i + 1]);
            }
        }
        return table;
    }

    /** Null brings back the initial values. */
    static void replace(Properties properties) {
        table = properties;
    }

    /** Containers often run as a user who has no account. */
    private static String orVariable(String fromAccount, String name) {
        return fromAccount != null ? fromAccount : Objects.requireNonNullElse(System.getenv(name), "?");
    }

    private static String[] standardAndGiven() {
        Map<String, String> jdk = new HashMap<>();
        VersionProps.init(jdk);
        String[] standard = {
            "file.encoding", "UTF-8",
            "file.separator", "/",
            "java.class.path", "",
            "java.class.version", jdk.get("java.class.version"),
            // There is no JDK, but programs expect a directory that exists.
            "java.home", "/",
            "java.io.tmpdir", "/tmp",
            "java.library.path", Build.LOADS_LIBRARIES ? Libraries.usualPath() : "",
            "java.runtime.name", "Cortado",
            "java.runtime.version", jdk.get("java.runtime.version"),
            "java.specification.name", jdk.get("java.specification.name"),
            "java.specification.vendor", jdk.get("java.specification.vendor"),
            "java.specification.version", jdk.get("java.specification.version"),
            "java.vendor", "Cortado",
            "java.version", jdk.get("java.version"),
            "java.vm.name", "Cortado",
            "java.vm.specification.version", jdk.get("java.specification.version"),
            "java.vm.vendor", "Cortado",
            "java.vm.version", jdk.get("java.runtime.version"),
            "line.separator", "\n",
            "native.encoding", "UTF-8",
            "os.arch", architecture(),
            "os.name", "Linux",
            "path.separator", ":",
            "sun.arch.data.model", Integer.toString(8 * Build.WORD_BYTES),
            "sun.cpu.endian", Build.BIG_ENDIAN ? "big" : "little",
            "sun.jnu.encoding", "UTF-8",
            "user.language", "en",
        };
        if (Build.JAVA_RELEASE >= 21) {
            standard = joined(standard, "stdout.encoding", "UTF-8", "stderr.encoding", "UTF-8");
        }
        if (Build.JAVA_RELEASE >= 25) {
            standard = joined(standard, "stdin.encoding", "UTF-8");
        }
        return joined(standard, Build.properties());
    }

    private static String[] joined(String[] first, String... second) {
        String[] all = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, all, first.length, second.length);
        return all;
    }

    /** The JVM's name for the CPU. */
    private static String architecture() {
        return switch (Build.ARCHITECTURE) {
            case "x86_64" -> "amd64";
            case "powerpc" -> "ppc";
            default -> Build.ARCHITECTURE;
        };
    }
}
