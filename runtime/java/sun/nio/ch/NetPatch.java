package sun.nio.ch;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Multicast;
import cortado.system.Sockets;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

@Patch
final class NetPatch {
    private static final int IPV6_V6ONLY = 26;
    private static final int LEAST_RECEIVE_BUFFER = 1024;

    @Replace
    private static void initIDs() {}

    @Replace
    static short pollinValue() {
        return Descriptors.POLLIN;
    }

    @Replace
    static short polloutValue() {
        return Descriptors.POLLOUT;
    }

    @Replace
    static short pollerrValue() {
        return Descriptors.POLLERR;
    }

    @Replace
    static short pollhupValue() {
        return Descriptors.POLLHUP;
    }

    @Replace
    static short pollnvalValue() {
        return Descriptors.POLLNVAL;
    }

    @Replace
    static short pollconnValue() {
        return Descriptors.POLLOUT;
    }

    @Replace
    private static boolean isIPv6Available0() {
        return InternetSockets.hasIpv6();
    }

    /** Linux has had it since 3.9. */
    @Replace
    private static boolean isReusePortAvailable0() {
        int socket = Sockets.open(Sockets.AF_INET, Sockets.SOCK_STREAM, 0);
        int result = Sockets.setOption(socket, Sockets.SOL_SOCKET, Sockets.SO_REUSEPORT, 1);
        Descriptors.close(socket);
        return result != -Errno.ENOPROTOOPT;
    }

    /** Only Windows has it. */
    @Replace
    private static int isExclusiveBindAvailable() {
        return -1;
    }

    /** Early updates lack it. */
    @Replace(optional = true)
    private static boolean shouldShutdownWriteBeforeClose0() {
        return false;
    }

    @Replace
    private static boolean shouldSetBothIPv4AndIPv6Options0() {
        return true;
    }

    @Replace
    private static boolean canIPv6SocketJoinIPv4Group0() {
        return true;
    }

    @Replace
    private static boolean canJoin6WithIPv4Group0() {
        return false;
    }

    @Replace
    private static boolean canUseIPv6OptionsWithIPv4LocalAddress0() {
        return true;
    }

    /** Each option only brings Linux closer to what Java promises, so a kernel that lacks one is no error. */
    @Replace
    private static int socket0(boolean ipv6, boolean stream, boolean reuse, boolean fastLoopback) throws IOException {
        int socket = InternetSockets.check(Sockets.open(
                ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET, stream ? Sockets.SOCK_STREAM : Sockets.SOCK_DGRAM, 0));
        if (ipv6) {
            Sockets.setOption(socket, Sockets.IPPROTO_IPV6, IPV6_V6ONLY, 0);
        }
        if (reuse) {
            Sockets.setOption(socket, Sockets.SOL_SOCKET, Sockets.SO_REUSEADDR, 1);
        }
        if (!stream) {
            Sockets.setOption(socket, Sockets.IPPROTO_IP, Multicast.IP_MULTICAST_ALL, 0);
        }
        if (!stream && ipv6) {
            Sockets.setOption(socket, Sockets.IPPROTO_IPV6, Multicast.IPV6_MULTICAST_ALL, 0);
            Sockets.setOption(socket, Sockets.IPPROTO_IPV6, Multicast.IPV6_MULTICAST_HOPS, 1);
        }
        return socket;
    }

    @Replace
    private static void bind0(FileDescriptor socket, boolean ipv6, boolean exclusive, InetAddress host, int port)
            throws IOException {
        InternetSockets.check(InternetSockets.call(Sockets.BIND, IOUtil.fdVal(socket), ipv6, host, port));
    }

    @Replace
    static void listen(FileDescriptor socket, int backlog) throws IOException {
        InternetSockets.check(Sockets.call(Sockets.LISTEN, IOUtil.fdVal(socket), of(backlog), zero()));
    }

    @Replace
    private static int connect0(boolean ipv6, FileDescriptor socket, InetAddress host, int port) throws IOException {
        return Outcomes.ofConnect(InternetSockets.call(Sockets.CONNECT, IOUtil.fdVal(socket), ipv6, host, port));
    }

    @Replace
    public static int accept(FileDescriptor listener, FileDescriptor accepted, InetSocketAddress[] peer)
            throws IOException {
        Address address = Address.onStack(InternetSockets.ADDRESS_BYTES);
        int outcome = Outcomes.ofAccept(
                Sockets.accept(IOUtil.fdVal(listener), address, InternetSockets.ADDRESS_BYTES), accepted);
        if (outcome > 0) {
            peer[0] = new InetSocketAddress(InternetSockets.hostOf(address), InternetSockets.portOf(address));
        }
        return outcome;
    }

    @Replace
    static void shutdown(FileDescriptor socket, int how) throws IOException {
        int result = Sockets.call(Sockets.SHUTDOWN, IOUtil.fdVal(socket), of(how), zero());
        InternetSockets.check(result == -Errno.ENOTCONN ? 0 : result);
    }

    @Replace
    public static InetSocketAddress localAddress(FileDescriptor socket) throws IOException {
        return InternetSockets.name(Sockets.GETSOCKNAME, IOUtil.fdVal(socket));
    }

    @Replace
    static InetSocketAddress remoteAddress(FileDescriptor socket) throws IOException {
        return InternetSockets.name(Sockets.GETPEERNAME, IOUtil.fdVal(socket));
    }

    @Replace
    private static int getIntOption0(FileDescriptor socket, boolean converts, int level, int option)
            throws IOException {
        boolean general = level == Sockets.SOL_SOCKET;
        boolean lingers = general && option == Sockets.SO_LINGER;
        Address value = Address.onStack(8);
        InternetSockets.checkPlainly(Sockets.getOption(IOUtil.fdVal(socket), level, option, value, lingers ? 8 : 4));
        if (lingers) {
            return value.loadInt(0) != 0 ? value.loadInt(4) : -1;
        }
        // Linux doubles the sizes of buffers, to allow for its own records.
        return value.loadInt(0) >> (general && (option == Sockets.SO_SNDBUF || option == Sockets.SO_RCVBUF) ? 1 : 0);
    }

    @Replace
    private static void setIntOption0(
            FileDescriptor socket, boolean converts, int level, int option, int value, boolean ipv6)
            throws IOException {
        boolean general = level == Sockets.SOL_SOCKET;
        boolean lingers = general && option == Sockets.SO_LINGER;
        Address words = Address.onStack(8);
        words.storeInt(0, value);
        if (lingers) {
            words.storeInt(0, value >= 0 ? 1 : 0);
            words.storeInt(4, Math.max(value, 0));
        } else if (general && option == Sockets.SO_RCVBUF) {
            words.storeInt(0, Math.max(value, LEAST_RECEIVE_BUFFER));
        } else if (level == Sockets.IPPROTO_IPV6 && option == SocketOptionRegistry.IPV6_TCLASS) {
            // The socket may carry IPv4 too.
            Sockets.setOption(IOUtil.fdVal(socket), Sockets.IPPROTO_IP, SocketOptionRegistry.IP_TOS, value);
        }
        InternetSockets.checkPlainly(Sockets.setOption(IOUtil.fdVal(socket), level, option, words, lingers ? 8 : 4));
    }

    @Replace
    static int poll(FileDescriptor socket, int events, long millis) throws IOException {
        return InternetSockets.check(Descriptors.poll(IOUtil.fdVal(socket), events, millis));
    }

    @Replace
    public static boolean pollConnect(FileDescriptor socket, long millis) throws IOException {
        int events = poll(socket, Descriptors.POLLOUT, millis);
        if (events != 0) {
            InternetSockets.check(Sockets.takeError(IOUtil.fdVal(socket)));
            InternetSockets.check((events & Descriptors.POLLHUP) != 0 ? -Errno.ENOTCONN : 0);
        }
        return events != 0;
    }

    @Replace
    static int available(FileDescriptor socket) throws IOException {
        return InternetSockets.check(Descriptors.queued(IOUtil.fdVal(socket)));
    }

    @Replace
    static int sendOOB(FileDescriptor socket, byte data) throws IOException {
        Address one = Address.onStack(8);
        one.storeByte(0, data);
        return Outcomes.ofWrite(
                Sockets.call(Sockets.SENDTO, IOUtil.fdVal(socket), one, of(1), of(Sockets.MSG_OOB), zero(), zero()));
    }

    @Replace
    private static int joinOrDrop4(boolean joins, FileDescriptor socket, int group, int local, int source)
            throws IOException {
        return InternetSockets.checkPlainly(Multicast.setMember(IOUtil.fdVal(socket), joins, group, local, source));
    }

    @Replace
    private static int blockOrUnblock4(boolean blocks, FileDescriptor socket, int group, int local, int source)
            throws IOException {
        return InternetSockets.checkPlainly(Multicast.setBlocked(IOUtil.fdVal(socket), blocks, group, local, source));
    }

    @Replace
    private static int joinOrDrop6(boolean joins, FileDescriptor socket, byte[] group, int index, byte[] source)
            throws IOException {
        return InternetSockets.checkPlainly(Multicast.setMember(IOUtil.fdVal(socket), joins, group, index, source));
    }

    @Replace
    static int blockOrUnblock6(boolean blocks, FileDescriptor socket, byte[] group, int index, byte[] source)
            throws IOException {
        return InternetSockets.checkPlainly(Multicast.setBlocked(IOUtil.fdVal(socket), blocks, group, index, source));
    }

    @Replace
    static void setInterface4(FileDescriptor socket, int local) throws IOException {
        setIntOption0(socket, false, Sockets.IPPROTO_IP, Multicast.IP_MULTICAST_IF, Multicast.swap(local), false);
    }

    @Replace
    static int getInterface4(FileDescriptor socket) throws IOException {
        return Multicast.swap(getIntOption0(socket, false, Sockets.IPPROTO_IP, Multicast.IP_MULTICAST_IF));
    }

    @Replace
    static void setInterface6(FileDescriptor socket, int index) throws IOException {
        setIntOption0(socket, false, Sockets.IPPROTO_IPV6, Multicast.IPV6_MULTICAST_IF, index, true);
    }

    @Replace
    static int getInterface6(FileDescriptor socket) throws IOException {
        return getIntOption0(socket, false, Sockets.IPPROTO_IPV6, Multicast.IPV6_MULTICAST_IF);
    }
}
