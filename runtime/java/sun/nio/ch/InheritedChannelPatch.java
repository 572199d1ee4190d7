package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Kernel;
import cortado.system.Sockets;
import cortado.system.SystemCall;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.InetAddress;

/** The socket that inetd or systemd passes as standard input. */
@Patch
final class InheritedChannelPatch {
    // The JDK's own numbers.
    private static final int OTHER = -1;
    private static final int STREAM = 1;
    private static final int DATAGRAM = 2;
    private static final int INET = 1;
    private static final int INET6 = 2;
    private static final int UNIX = 3;

    @Replace
    private static void initIDs() {}

    @Redirect("sun.nio.ch.Reflect.lookupConstructor")
    private static Constructor<?> noConstructor(String className, Class<?>[] parameters) {
        return null;
    }

    @Redirect("sun.nio.ch.Reflect.invoke")
    private static Object newDescriptor(Constructor<?> none, Object[] number) {
        return IOUtil.newFD((Integer) number[0]);
    }

    @Replace
    private static int dup(int descriptor) throws IOException {
        return Errno.check(Descriptors.duplicate(descriptor));
    }

    @Replace
    private static void dup2(int source, int target) throws IOException {
        Errno.check(Kernel.call(SystemCall.DUP3, source, target, 0));
    }

    @Replace
    private static int open0(String path, int mode) throws IOException {
        return Errno.check(Descriptors.open(path, Descriptors.O_RDWR));
    }

    @Replace
    private static void close0(int descriptor) throws IOException {
        Errno.check(Descriptors.close(descriptor));
    }

    @Replace
    private static int soType0(int socket) {
        int type = Sockets.getOption(socket, Sockets.SOL_SOCKET, Sockets.SO_TYPE);
        return type == Sockets.SOCK_STREAM ? STREAM : type == Sockets.SOCK_DGRAM ? DATAGRAM : OTHER;
    }

    @Replace
    private static int addressFamily(int socket) {
        Address family = Address.onStack(InternetSockets.ADDRESS_BYTES);
        int result = Sockets.name(Sockets.GETSOCKNAME, socket, family, InternetSockets.ADDRESS_BYTES);
        return switch (result < 0 ? 0 : family.loadChar(0)) {
            case Sockets.AF_INET -> INET;
            case Sockets.AF_INET6 -> INET6;
            case Sockets.AF_UNIX -> UNIX;
            default -> OTHER;
        };
    }

    @Replace
    private static boolean isConnected(int socket) {
        Address peer = Address.onStack(InternetSockets.ADDRESS_BYTES);
        return Sockets.name(Sockets.GETPEERNAME, socket, peer, InternetSockets.ADDRESS_BYTES) == 0;
    }

    @Replace
    private static InetAddress inetPeerAddress0(int socket) throws IOException {
        return isConnected(socket) ? InternetSockets.name(Sockets.GETPEERNAME, socket).getAddress() : null;
    }

    @Replace
    private static int peerPort0(int socket) throws IOException {
        return InternetSockets.name(Sockets.GETPEERNAME, socket).getPort();
    }

    @Replace
    private static byte[] unixPeerAddress0(int socket) throws IOException {
        return UnixDomainSocketsPatch.pathOf(Sockets.GETPEERNAME, socket);
    }
}
