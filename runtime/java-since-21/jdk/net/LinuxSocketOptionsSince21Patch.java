package jdk.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.net.SocketException;

@Patch
final class LinuxSocketOptionsSince21Patch {
    private static final int IP_MTU_DISCOVER = 10;
    private static final int IPV6_MTU_DISCOVER = 23;
    private static final int IP_PMTUDISC_DONT = 0;
    private static final int IP_PMTUDISC_DO = 2;

    /** A socket of IPv6 may carry IPv4 too. */
    @Replace
    private static void setIpDontFragment0(int socket, boolean on, boolean ipv6) throws SocketException {
        int mode = on ? IP_PMTUDISC_DO : IP_PMTUDISC_DONT;
        if (ipv6) {
            InternetSockets.checkPlainly(Sockets.setOption(socket, Sockets.IPPROTO_IPV6, IPV6_MTU_DISCOVER, mode));
        }
        InternetSockets.checkPlainly(Sockets.setOption(socket, Sockets.IPPROTO_IP, IP_MTU_DISCOVER, mode));
    }

    @Replace
    private static boolean getIpDontFragment0(int socket, boolean ipv6) throws SocketException {
        int mode = ipv6
                ? Sockets.getOption(socket, Sockets.IPPROTO_IPV6, IPV6_MTU_DISCOVER)
                : Sockets.getOption(socket, Sockets.IPPROTO_IP, IP_MTU_DISCOVER);
        return InternetSockets.checkPlainly(mode) == IP_PMTUDISC_DO;
    }
}
