package cortado.system;

import static cortado.runtime.Address.of;

import cortado.runtime.Address;
import cortado.runtime.Memory;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.UnknownHostException;

/** Sockets for IPv4 and IPv6, and their addresses as the kernel has them. */
public final class InternetSockets {
    /** Room for a {@code sockaddr_in} or a {@code sockaddr_in6}. */
    public static final int ADDRESS_BYTES = 28;

    public static final int IPV4_ADDRESS_BYTES = 16;

    // Offsets in those. The family is at 0.
    public static final int PORT = 2;
    public static final int IPV4_HOST = 4;
    public static final int FLOW = 4;
    public static final int IPV6_HOST = 8;
    public static final int SCOPE = 24;

    /** 0 until it is known, and then 1 or -1. */
    private static int ipv6;

    private InternetSockets() {}

    /** Whether the kernel has IPv6, some interface has an address for it, and the program has not turned it off. */
    public static boolean hasIpv6() {
        if (ipv6 == 0) {
            boolean wanted = !"true".equals(SystemProperties.setting("java.net.preferIPv4Stack"));
            ipv6 = wanted && new Table(Interfaces.IPV6_ADDRESSES, Table.BLANKS).nextLine() ? 1 : -1;
        }
        return ipv6 > 0;
    }

    /** Stores an address for a socket of either family, and gives its size. */
    private static int store(Address to, boolean ipv6Socket, InetAddress host, int port) throws SocketException {
        byte[] bytes = host.getAddress();
        if (bytes.length > 4 && !ipv6Socket) {
            throw new SocketException("Protocol family unavailable");
        }
        int size = store(to, ipv6Socket, bytes, port);
        to.storeInt(SCOPE, host instanceof Inet6Address scoped ? scoped.getScopeId() : 0);
        return size;
    }

    /** For IPv6, an address of IPv4 is mapped. Its wildcard becomes that of IPv6, which serves both. */
    static int store(Address to, boolean ipv6Socket, byte[] host, int port) {
        for (int offset = 0; offset < ADDRESS_BYTES; offset += 4) {
            to.storeInt(offset, 0);
        }
        to.storeChar(0, (char) (ipv6Socket ? Sockets.AF_INET6 : Sockets.AF_INET));
        to.storeByte(PORT, (byte) (port >> 8));
        to.storeByte(PORT + 1, (byte) port);
        Memory.copyOut(host, 0, to.plus(ipv6Socket ? SCOPE - host.length : IPV4_HOST), host.length);
        if (ipv6Socket && host.length == 4 && to.loadInt(SCOPE - 4) != 0) {
            to.storeChar(SCOPE - 6, (char) 0xffff);
        }
        return ipv6Socket ? ADDRESS_BYTES : IPV4_ADDRESS_BYTES;
    }

    public static InetAddress hostOf(Address address) throws UnknownHostException {
        if (address.loadChar(0) == Sockets.AF_INET) {
            return InetAddress.getByAddress(CStrings.read(address.plus(IPV4_HOST), 4));
        }
        byte[] bytes = CStrings.read(address.plus(IPV6_HOST), 16);
        int scope = address.loadInt(SCOPE);
        return scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
    }

    public static int portOf(Address address) {
        return (address.loadByte(PORT) & 0xff) << 8 | address.loadByte(PORT + 1) & 0xff;
    }

    /** Makes a call that takes an address: {@link Sockets#BIND} or {@link Sockets#CONNECT}. */
    public static int call(int call, int socket, boolean ipv6Socket, InetAddress host, int port)
            throws SocketException {
        Address address = Address.onStack(ADDRESS_BYTES);
        return Sockets.call(call, socket, address, of(store(address, ipv6Socket, host, port)));
    }

    /** The address that {@link Sockets#GETSOCKNAME} or {@link Sockets#GETPEERNAME} gives. */
    public static InetSocketAddress name(int call, int socket) throws IOException {
        Address address = Address.onStack(ADDRESS_BYTES);
        check(Sockets.name(call, socket, address, ADDRESS_BYTES));
        return new InetSocketAddress(hostOf(address), portOf(address));
    }

    /** Waits for events until {@code System.nanoTime()} reaches a deadline, and tells whether any came. */
    public static boolean await(int socket, int events, long deadline) {
        for (long nanos; (nanos = deadline - System.nanoTime()) > 0; ) {
            if (Descriptors.poll(socket, events, nanos / 1_000_000 + 1) != 0) {
                return true;
            }
        }
        return false;
    }

    /** Passes a result on, or throws the exception that {@code java.net} has for its error. */
    public static int check(int result) throws IOException {
        if (result >= 0) {
            return result;
        }
        String message = Errno.message(result);
        throw switch (-result) {
            case Errno.EPROTO -> new ProtocolException(message);
            case Errno.ECONNREFUSED, Errno.ETIMEDOUT, Errno.ENOTCONN -> new ConnectException(message);
            case Errno.EHOSTUNREACH -> new NoRouteToHostException(message);
            case Errno.EADDRINUSE, Errno.EADDRNOTAVAIL, Errno.EACCES -> new BindException(message);
            default -> new SocketException(message);
        };
    }

    /** As {@link #check}, where the exception is always a plain {@code SocketException}. */
    public static int checkPlainly(int result) throws SocketException {
        if (result < 0) {
            throw new SocketException(Errno.message(result));
        }
        return result;
    }
}
