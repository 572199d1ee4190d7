package java.net;

import java.net.spi.InetAddressResolver.LookupPolicy;
import java.util.Arrays;
import java.util.Comparator;

/** Serves systems with and without IPv6, so that {@code InetAddress} can choose it at build time. */
final class Inet6AddressImpl extends SystemAddresses implements InetAddressImpl {
    /** Only a provider of a resolver has a policy of its own. */
    @Override
    public InetAddress[] lookupAllHostAddr(String name, LookupPolicy policy) throws UnknownHostException {
        int wanted = policy.characteristics();
        int first = ((wanted & LookupPolicy.IPV4_FIRST) != 0 ? LookupPolicy.IPV4 : 0)
                | ((wanted & LookupPolicy.IPV6_FIRST) != 0 ? LookupPolicy.IPV6 : 0);
        return Arrays.stream(lookupAllHostAddr(name))
                .filter(address -> (familyOf(address) & wanted) != 0)
                .sorted(Comparator.comparing(address -> familyOf(address) != first))
                .toArray(InetAddress[]::new);
    }

    private static int familyOf(InetAddress address) {
        return address instanceof Inet4Address ? LookupPolicy.IPV4 : LookupPolicy.IPV6;
    }
}
