package cortado.hardware;

import cortado.annotation.Extern;

/** The I/O ports of an x86 board. Using them anywhere else is a build error. Reads give no negative byte or short. */
public final class Port {
    private Port() {}

    @Extern(value = "cortado_read_port_1", leaf = true)
    public static native int read8(int port);

    @Extern(value = "cortado_write_port_1", leaf = true)
    public static native void write8(int port, int value);

    @Extern(value = "cortado_read_port_2", leaf = true)
    public static native int read16(int port);

    @Extern(value = "cortado_write_port_2", leaf = true)
    public static native void write16(int port, int value);

    @Extern(value = "cortado_read_port_4", leaf = true)
    public static native int read32(int port);

    @Extern(value = "cortado_write_port_4", leaf = true)
    public static native void write32(int port, int value);
}
