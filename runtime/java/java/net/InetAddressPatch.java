package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import sun.util.locale.LocaleUtils;

@Patch
final class InetAddressPatch {
    @Replace
    private static void init() {}

    /** {@code Hosts} reads the file that this property names, with much less code than the JDK's reader. */
    @Redirect("sun.security.action.GetPropertyAction.privilegedGetProperty")
    @Before(25)
    private static String propertyButHostsFile(String key) {
        return key.equals("jdk.net.hosts.file") ? null : SystemProperties.builtIn(key);
    }

    /** Names of hosts ignore the case of ASCII only (RFC 4343), so Unicode's tables are not needed. */
    @Redirect("java.lang.String.equalsIgnoreCase")
    private static boolean isSameName(String first, String second) {
        return LocaleUtils.caseIgnoreMatch(first, second);
    }

    @Replace
    @Before(21)
    private static InetAddress[] getAllByName0(String host, InetAddress wanted, boolean checks, boolean usesCache)
            throws UnknownHostException {
        return RecentLookups.addressesOf(host, usesCache);
    }

    @Alias
    @Before(21)
    private static native InetAddress[] getAddressesFromNameService(String host, InetAddress wanted)
            throws UnknownHostException;

    @Before(21)
    static InetAddress[] lookUp(String host) throws UnknownHostException {
        return getAddressesFromNameService(host, null);
    }
}
