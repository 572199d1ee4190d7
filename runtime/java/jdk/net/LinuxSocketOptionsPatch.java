package jdk.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.net.SocketException;

@Patch(replacesInitializer = true)
final class LinuxSocketOptionsPatch {
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_KEEPCNT = 6;
    private static final int TCP_QUICKACK = 12;
    private static final int SO_INCOMING_NAPI_ID = 56;

    @Replace
    private static boolean keepAliveOptionsSupported0() {
        return true;
    }

    @Replace
    private static boolean quickAckSupported0() {
        return true;
    }

    /** Before Linux 4.12, reading it fails. */
    @Replace
    private static boolean incomingNapiIdSupported0() {
        return true;
    }

    @Replace
    private static void setTcpKeepAliveProbes0(int socket, int count) throws SocketException {
        set(socket, TCP_KEEPCNT, count);
    }

    @Replace
    private static void setTcpKeepAliveTime0(int socket, int seconds) throws SocketException {
        set(socket, TCP_KEEPIDLE, seconds);
    }

    @Replace
    private static void setTcpKeepAliveIntvl0(int socket, int seconds) throws SocketException {
        set(socket, TCP_KEEPINTVL, seconds);
    }

    @Replace
    private static void setQuickAck0(int socket, boolean on) throws SocketException {
        set(socket, TCP_QUICKACK, on ? 1 : 0);
    }

    @Replace
    private static int getTcpKeepAliveProbes0(int socket) throws SocketException {
        return get(socket, TCP_KEEPCNT);
    }

    @Replace
    private static int getTcpKeepAliveTime0(int socket) throws SocketException {
        return get(socket, TCP_KEEPIDLE);
    }

    @Replace
    private static int getTcpKeepAliveIntvl0(int socket) throws SocketException {
        return get(socket, TCP_KEEPINTVL);
    }

    @Replace
    private static boolean getQuickAck0(int socket) throws SocketException {
        return get(socket, TCP_QUICKACK) != 0;
    }

    @Replace
    private static int getIncomingNapiId0(int socket) throws SocketException {
        return InternetSockets.checkPlainly(Sockets.getOption(socket, Sockets.SOL_SOCKET, SO_INCOMING_NAPI_ID));
    }

    /** The peer's user is in the high half, and its group in the low one. */
    @Replace
    private static long getSoPeerCred0(int socket) throws SocketException {
        Address peer = Address.onStack(16);
        InternetSockets.checkPlainly(Sockets.getOption(socket, Sockets.SOL_SOCKET, Sockets.SO_PEERCRED, peer, 12));
        InternetSockets.checkPlainly(peer.loadInt(4) == -1 ? -Errno.ENOTCONN : 0);
        return (long) peer.loadInt(4) << 32 | peer.loadInt(8) & 0xffffffffL;
    }

    private static void set(int socket, int option, int value) throws SocketException {
        InternetSockets.checkPlainly(Sockets.setOption(socket, Sockets.IPPROTO_TCP, option, value));
    }

    private static int get(int socket, int option) throws SocketException {
        return InternetSockets.checkPlainly(Sockets.getOption(socket, Sockets.IPPROTO_TCP, option));
    }
}
