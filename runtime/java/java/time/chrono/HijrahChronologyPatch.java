package java.time.chrono;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.library.JdkSettings;
import cortado.runtime.Build;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;

/** Has the one built-in variant. Others would be files in the JDK's folder. */
@Patch
final class HijrahChronologyPatch {
    @Replace
    private static void registerCustomChrono() {}

    @Replace
    private static Properties readConfigProperties(String id, String type) throws IOException {
        Properties months = new Properties();
        months.load(new ByteArrayInputStream(UmmAlQura.TEXT));
        return months;
    }

    @Redirect("java.nio.file.Path.of")
    private static Path noFolder(String first, String[] more) {
        return null;
    }

    private static final class UmmAlQura {
        static final byte[] TEXT = JdkSettings.withoutComments(
                Build.jdkResource("java/time/chrono/hijrah-config-Hijrah-umalqura_islamic-umalqura.properties"));
    }
}
