package sun.nio.ch;

import cortado.system.Multicast;
import cortado.system.Sockets;
import java.net.ProtocolFamily;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;

/** The kernel's numbers for the standard socket options. The JDK's are those of the machine that it was built for. */
final class SocketOptionRegistry {
    static final int IP_TOS = 1;
    static final int IPV6_TCLASS = 67;

    private static final int TCP_NODELAY = 1;

    private static final Entry[] ENTRIES = {
        anyFamily(StandardSocketOptions.SO_BROADCAST, Sockets.SOL_SOCKET, Sockets.SO_BROADCAST),
        anyFamily(StandardSocketOptions.SO_KEEPALIVE, Sockets.SOL_SOCKET, Sockets.SO_KEEPALIVE),
        anyFamily(StandardSocketOptions.SO_LINGER, Sockets.SOL_SOCKET, Sockets.SO_LINGER),
        anyFamily(StandardSocketOptions.SO_SNDBUF, Sockets.SOL_SOCKET, Sockets.SO_SNDBUF),
        anyFamily(StandardSocketOptions.SO_RCVBUF, Sockets.SOL_SOCKET, Sockets.SO_RCVBUF),
        anyFamily(StandardSocketOptions.SO_REUSEADDR, Sockets.SOL_SOCKET, Sockets.SO_REUSEADDR),
        anyFamily(StandardSocketOptions.SO_REUSEPORT, Sockets.SOL_SOCKET, Sockets.SO_REUSEPORT),
        anyFamily(ExtendedSocketOption.SO_OOBINLINE, Sockets.SOL_SOCKET, Sockets.SO_OOBINLINE),
        anyFamily(StandardSocketOptions.TCP_NODELAY, Sockets.IPPROTO_TCP, TCP_NODELAY),
        ipv4(StandardSocketOptions.IP_TOS, IP_TOS),
        ipv4(StandardSocketOptions.IP_MULTICAST_IF, Multicast.IP_MULTICAST_IF),
        ipv4(StandardSocketOptions.IP_MULTICAST_TTL, Multicast.IP_MULTICAST_TTL),
        ipv4(StandardSocketOptions.IP_MULTICAST_LOOP, Multicast.IP_MULTICAST_LOOP),
        ipv6(StandardSocketOptions.IP_TOS, IPV6_TCLASS),
        ipv6(StandardSocketOptions.IP_MULTICAST_IF, Multicast.IPV6_MULTICAST_IF),
        ipv6(StandardSocketOptions.IP_MULTICAST_TTL, Multicast.IPV6_MULTICAST_HOPS),
        ipv6(StandardSocketOptions.IP_MULTICAST_LOOP, Multicast.IPV6_MULTICAST_LOOP),
    };

    private record Entry(SocketOption<?> option, ProtocolFamily family, OptionKey key) {}

    private SocketOptionRegistry() {}

    /** Null if the family has no such option. */
    static OptionKey findOption(SocketOption<?> option, ProtocolFamily family) {
        for (Entry entry : ENTRIES) {
            if (entry.option == option && entry.family == family) {
                return entry.key;
            }
        }
        return null;
    }

    private static Entry anyFamily(SocketOption<?> option, int level, int number) {
        return new Entry(option, Net.UNSPEC, new OptionKey(level, number));
    }

    private static Entry ipv4(SocketOption<?> option, int number) {
        return new Entry(option, StandardProtocolFamily.INET, new OptionKey(Sockets.IPPROTO_IP, number));
    }

    private static Entry ipv6(SocketOption<?> option, int number) {
        return new Entry(option, StandardProtocolFamily.INET6, new OptionKey(Sockets.IPPROTO_IPV6, number));
    }
}
