package cortado.system.dns;

import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.Arrays;

/** Exchanges messages with one name server: over UDP, and then over TCP if the reply was cut short. */
final class NameServer {
    private static final int LARGEST_DATAGRAM = 4096;

    private final InetAddress host;
    private final int port;

    NameServer(InetAddress host, int port) {
        this.host = host;
        this.port = port;
    }

    /** Null if no reply comes in time. */
    byte[] ask(Query query, long nanos) {
        byte[] reply = exchange(query, Sockets.SOCK_DGRAM, nanos);
        return reply != null && Query.isTruncated(reply) ? exchange(query, Sockets.SOCK_STREAM, nanos) : reply;
    }

    private byte[] exchange(Query query, int type, long nanos) {
        long deadline = System.nanoTime() + nanos;
        boolean ipv6 = host instanceof Inet6Address;
        int socket = Sockets.open(ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET, type | Descriptors.O_NONBLOCK, 0);
        if (socket < 0) {
            return null;
        }
        try {
            // If it fails, so does sending.
            InternetSockets.call(Sockets.CONNECT, socket, ipv6, host, port);
            return type == Sockets.SOCK_DGRAM ? overUdp(socket, query, deadline) : overTcp(socket, query, deadline);
        } catch (SocketException wrongFamily) {
            return null;
        } finally {
            Descriptors.close(socket);
        }
    }

    private static byte[] overUdp(int socket, Query query, long deadline) {
        byte[] buffer = new byte[LARGEST_DATAGRAM];
        int result = Descriptors.writeFully(socket, query.message, 0, query.message.length);
        while (result >= 0 && (result = receive(socket, buffer, 0, deadline)) >= 0) {
            byte[] reply = Arrays.copyOf(buffer, result);
            if (query.isAnsweredBy(reply)) {
                return reply;
            }
        }
        return null;
    }

    /** Each message has its length before it. */
    private static byte[] overTcp(int socket, Query query, long deadline) {
        int length = query.message.length;
        byte[] framed = new byte[2 + length];
        framed[0] = (byte) (length >> 8);
        framed[1] = (byte) length;
        System.arraycopy(query.message, 0, framed, 2, length);
        boolean sent = InternetSockets.await(socket, Descriptors.POLLOUT, deadline)
                && Descriptors.writeFully(socket, framed, 0, framed.length) > 0;
        byte[] frame = sent ? receiveFully(socket, 2, deadline) : null;
        byte[] reply = frame == null ? null : receiveFully(socket, Query.number(frame, 0), deadline);
        return reply != null && query.isAnsweredBy(reply) ? reply : null;
    }

    private static byte[] receiveFully(int socket, int length, long deadline) {
        byte[] bytes = new byte[length];
        for (int done = 0, count; done < length; done += count) {
            if ((count = receive(socket, bytes, done, deadline)) <= 0) {
                return null;
            }
        }
        return bytes;
    }

    private static int receive(int socket, byte[] bytes, int offset, long deadline) {
        int result = -Errno.EAGAIN;
        while (result == -Errno.EAGAIN && InternetSockets.await(socket, Descriptors.POLLIN, deadline)) {
            result = Descriptors.read(socket, bytes, offset, bytes.length - offset);
        }
        return result;
    }
}
