package sun.util.calendar;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.library.TimeZones;
import java.io.DataInputStream;
import java.security.PrivilegedAction;

@Patch
final class ZoneInfoFilePatch {
    @Alias
    private static native void load(DataInputStream database);

    /** The initialiser's one action reads the file. */
    @Redirect("java.security.AccessController.doPrivileged")
    @Before(25)
    private static Object loadFromImage(PrivilegedAction<?> unused) {
        load(TimeZones.open());
        return null;
    }

    @Replace
    @Since(25)
    private static void loadTZDB() {
        load(TimeZones.open());
    }
}
