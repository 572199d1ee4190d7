package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import java.net.spi.InetAddressResolver;
import sun.util.locale.LocaleUtils;

/** Goes through the JDK's resolvers, which need streams, only if the program has a provider of one. */
@Patch
final class InetAddressSince21Patch {
    @Alias private static InetAddressResolver BUILTIN_RESOLVER;

    static InetAddress[] lookUp(String host) throws UnknownHostException {
        if (hasProviders()) {
            return InetAddress.getAddressesFromNameService(host);
        }
        try {
            return ((Inet6AddressImpl) InetAddress.impl).lookupAllHostAddr(host);
        } catch (UnknownHostException unknown) {
            if (!LocaleUtils.caseIgnoreMatch(host, "localhost")) {
                throw unknown;
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        }
    }

    @Replace
    @Before(25)
    private static InetAddress[] getAllByName0(String host, boolean checks, boolean usesCache)
            throws UnknownHostException {
        return RecentLookups.addressesOf(host, usesCache);
    }

    @Replace
    @Since(25)
    private static InetAddress[] getAllByName0(String host, boolean usesCache) throws UnknownHostException {
        return RecentLookups.addressesOf(host, usesCache);
    }

    /** {@code Hosts} reads the file that this property names. */
    @Redirect("java.lang.System.getProperty")
    @Since(25)
    private static String propertyButHostsFile(String key) {
        return key.equals("jdk.net.hosts.file") ? null : SystemProperties.builtIn(key);
    }

    /** It only chooses the class of {@code impl}, which asks the system when it is used. */
    @Replace
    private static boolean isIPv6Supported() {
        return true;
    }

    @Replace
    private static boolean isIPv4Available() {
        return true;
    }

    @Alias
    private static native InetAddressResolver resolver();

    @Redirect("java.net.InetAddress.resolver")
    private static InetAddressResolver chosenResolver() {
        return hasProviders() ? resolver() : BUILTIN_RESOLVER;
    }

    @Has("service:java.net.spi.InetAddressResolverProvider")
    private static native boolean hasProviders();
}
