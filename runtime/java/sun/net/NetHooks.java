package sun.net;

import java.io.FileDescriptor;
import java.net.InetAddress;

/** The JDK's hooks are for InfiniBand's Sockets Direct Protocol, which Linux itself never had. */
public final class NetHooks {
    private NetHooks() {}

    public static void beforeTcpBind(FileDescriptor socket, InetAddress address, int port) {}

    public static void beforeTcpConnect(FileDescriptor socket, InetAddress address, int port) {}
}
