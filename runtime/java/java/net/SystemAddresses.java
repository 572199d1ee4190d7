package java.net;

import cortado.runtime.Platform;
import cortado.system.InternetSockets;
import cortado.system.Probe;
import cortado.system.dns.Hosts;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** What {@code InetAddress} needs of the system. The JDK chooses between two such classes, and so at run time. */
class SystemAddresses {
    private static final String PREFERENCE = SystemProperties.builtIn("java.net.preferIPv6Addresses");
    private static final boolean AVOIDS_IPV4 =
            "true".equalsIgnoreCase(PREFERENCE) || "system".equalsIgnoreCase(PREFERENCE);

    public String getLocalHostName() {
        return Platform.hostName();
    }

    public InetAddress[] lookupAllHostAddr(String name) throws UnknownHostException {
        List<byte[]> found = Hosts.addressesOf(name, InternetSockets.hasIpv6());
        InetAddress[] addresses = new InetAddress[found.size()];
        int count = 0;
        for (int turn = 0; turn < 2; turn++) {
            for (int i = 0; i < addresses.length; i++) {
                InetAddress address = InetAddress.getByAddress(name, found.get(i));
                boolean preferred = address instanceof Inet6Address == prefersIpv6();
                if (preferred == (turn == 0) && !contains(addresses, count, address)) {
                    addresses[count++] = address;
                }
            }
        }
        InetAddress[] distinct = new InetAddress[count];
        System.arraycopy(addresses, 0, distinct, 0, count);
        return distinct;
    }

    public String getHostByAddr(byte[] address) throws UnknownHostException {
        String name = Hosts.nameOf(address);
        if (name == null) {
            throw new UnknownHostException();
        }
        return name;
    }

    public InetAddress anyLocalAddress() {
        return prefersIpv6() ? new Inet6Address("::", new byte[16]) : new Inet4Address("0.0.0.0", 0);
    }

    public InetAddress loopbackAddress() {
        return prefersIpv6()
                ? new Inet6Address("localhost", new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1})
                : new Inet4Address("localhost", 0x7f000001);
    }

    public boolean isReachable(InetAddress host, int millis, NetworkInterface through, int hops) throws IOException {
        InetAddress source = null;
        if (through != null) {
            for (InetAddress own : Collections.list(through.getInetAddresses())) {
                source = source == null && own.getClass() == host.getClass() ? own : source;
            }
        }
        return (through == null || source != null) && new Probe(host, source, hops).isAnswered(millis);
    }

    private static boolean prefersIpv6() {
        return AVOIDS_IPV4 && InternetSockets.hasIpv6();
    }

    private static boolean contains(InetAddress[] addresses, int count, InetAddress address) {
        while (count > 0 && !addresses[count - 1].equals(address)) {
            count--;
        }
        return count > 0;
    }
}
