package cortado.system;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;

/** Tells whether a host answers: an ICMP echo if the process may send one, and otherwise a connection to its port 7. */
public final class Probe {
    private static final int ECHO_PORT = 7;
    private static final int IPPROTO_ICMP = 1;
    private static final int IPPROTO_ICMPV6 = 58;
    private static final int IP_TTL = 2;
    private static final int IPV6_UNICAST_HOPS = 16;
    private static final int ECHO_BYTES = 8;
    private static final long NANOS_BETWEEN_ECHOES = 1_000_000_000;

    private final InetAddress host;
    private final InetAddress source;
    private final int hops;
    private final boolean ipv6;

    /**
     * @param source null for any
     * @param hops 0 for the usual limit
     */
    public Probe(InetAddress host, InetAddress source, int hops) {
        this.host = host;
        this.source = source;
        this.hops = hops;
        ipv6 = host instanceof Inet6Address;
    }

    public boolean isAnswered(int millis) throws IOException {
        long deadline = System.nanoTime() + millis * 1_000_000L;
        int family = ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET;
        int raw = Sockets.open(family, Sockets.SOCK_RAW | Descriptors.O_NONBLOCK, ipv6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP);
        int socket = raw >= 0 ? raw : Sockets.open(family, Sockets.SOCK_STREAM | Descriptors.O_NONBLOCK, 0);
        InternetSockets.check(socket);
        try {
            if (hops > 0) {
                Sockets.setOption(socket, ipv6 ? Sockets.IPPROTO_IPV6 : Sockets.IPPROTO_IP,
                        ipv6 ? IPV6_UNICAST_HOPS : IP_TTL, hops);
            }
            if (source != null) {
                InternetSockets.check(InternetSockets.call(Sockets.BIND, socket, ipv6, source, 0));
            }
            int result = InternetSockets.call(Sockets.CONNECT, socket, ipv6, host, raw >= 0 ? 0 : ECHO_PORT);
            if (raw >= 0) {
                return result == 0 && echoes(socket, deadline);
            }
            if (result == -Errno.EINPROGRESS && InternetSockets.await(socket, Descriptors.POLLOUT, deadline)) {
                result = Sockets.takeError(socket);
            }
            return result == 0 || result == -Errno.ECONNREFUSED;
        } finally {
            Descriptors.close(socket);
        }
    }

    /** The socket is connected, so it gets only what the host sends (RFC 792 and RFC 4443). */
    private boolean echoes(int socket, long deadline) {
        int identifier = (int) Entropy.nextLong() & 0x7fff;
        byte type = (byte) (ipv6 ? 128 : 8);
        int checksum = ~((type << 8) + identifier);
        byte[] request = {
            type, 0, (byte) (checksum >> 8), (byte) checksum, (byte) (identifier >> 8), (byte) identifier, 0, 0,
        };
        byte[] reply = new byte[128];
        do {
            Descriptors.writeFully(socket, request, 0, ECHO_BYTES);
            long next = System.nanoTime() + Math.min(deadline - System.nanoTime(), NANOS_BETWEEN_ECHOES);
            while (InternetSockets.await(socket, Descriptors.POLLIN, next)) {
                int count = Descriptors.read(socket, reply, 0, reply.length);
                // Only IPv4 hands over its own header too.
                int at = ipv6 ? 0 : (reply[0] & 0xf) * 4;
                if (count >= at + ECHO_BYTES && reply[at] == (byte) (ipv6 ? 129 : 0)
                        && reply[at + 4] == request[4] && reply[at + 5] == request[5]) {
                    return true;
                }
            }
        } while (deadline - System.nanoTime() > 0);
        return false;
    }
}
