package sun.net.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Enumeration;

@Patch
final class IPAddressUtilPatch {
    /** Gives a link-local address the scope of the one interface that has it. The JDK's way needs streams. */
    @Replace
    public static InetAddress toScopedAddress(InetAddress address) throws SocketException {
        if (!(address instanceof Inet6Address unscoped) || unscoped.getScopeId() != 0) {
            return address;
        }
        InetAddress scoped = address;
        for (Enumeration<NetworkInterface> all = NetworkInterface.getNetworkInterfaces(); all.hasMoreElements(); ) {
            for (Enumeration<InetAddress> owned = all.nextElement().getInetAddresses(); owned.hasMoreElements(); ) {
                InetAddress own = owned.nextElement();
                if (own.equals(address) && scoped != address) {
                    throw new SocketException("Duplicate link local addresses: must specify scope-id");
                }
                scoped = own.equals(address) ? own : scoped;
            }
        }
        return scoped;
    }

    /** A literal has only ASCII digits, so Unicode's tables are not needed. */
    @Redirect("java.lang.Character.toLowerCase")
    private static char toLowerCase(char unit) {
        return unit >= 'A' && unit <= 'Z' ? (char) (unit - 'A' + 'a') : unit;
    }
}
