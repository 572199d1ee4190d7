package cortado.library;

import cortado.runtime.Build;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;

/** The JDK's database of time zones, whole: which zone a device is in is known only when it runs. */
public final class TimeZones {
    private static final byte[] DATABASE = Build.jdkFile("lib/tzdb.dat");

    private TimeZones() {}

    public static DataInputStream open() {
        // The objects that the JDK makes of it are larger than the bytes.
        Catalogue.requireRunTime();
        return new DataInputStream(new ByteArrayInputStream(DATABASE));
    }
}
