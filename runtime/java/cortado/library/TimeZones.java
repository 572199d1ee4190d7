package cortado.library;

import cortado.runtime.Build;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;

/** The JDK's database of time zones, whole: which zone a device is in is known only when it runs. */
public final class TimeZones {
    private static final Packed DATABASE = new Packed(Build.jdkFile("lib/tzdb.dat"));

    private TimeZones() {}

    public static DataInputStream open() {
        return new DataInputStream(new ByteArrayInputStream(DATABASE.unpack()));
    }
}
