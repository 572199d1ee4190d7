package java.security;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.Catalogue;
import cortado.library.JdkSettings;
import cortado.system.WholeFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Properties;

@Patch
final class SecurityPatch {
    @Alias private static Properties props;
    @Alias private static Properties initialSecurityProperties;

    /** At run time, so that no initialiser takes a setting for final before the program has changed it. */
    @Replace
    private static void initialize() throws IOException {
        Catalogue.requireRunTime();
        String path = System.getProperty("java.security.properties", "");
        boolean replacesAll = path.startsWith("=");
        byte[] changes = path.isEmpty() ? null : WholeFile.read(replacesAll ? path.substring(1) : path);
        props = new Properties();
        if (changes == null || !replacesAll) {
            props.load(new ByteArrayInputStream(Defaults.TEXT));
        }
        if (changes != null) {
            props.load(new ByteArrayInputStream(changes));
        }
        initialSecurityProperties = (Properties) props.clone();
    }

    private static final class Defaults {
        static final byte[] TEXT = JdkSettings.read("conf/security/java.security");
    }
}
