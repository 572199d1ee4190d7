package cortado.runtime;

import cortado.hardware.Driver;

/** What the build knows of the board. These methods exist only while initialisers run at build time. */
public final class BoardFile {
    private BoardFile() {}

    /** A setting of the driver that is being constructed. It is a build error if there is none. */
    public static native long setting(String key);

    public static native boolean hasSetting(String key);

    static native String name();

    static native String cpu();

    static native long number(String name);

    /** The start and the end of each region of RAM after the first. */
    static native long[] spareRam();

    static native String[] arguments();

    /** A new instance of the driver in this section; null if there is no such section. */
    static native Driver driver(String section);
}
