package cortado.system.dns;

import cortado.system.Table;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import sun.net.util.IPAddressUtil;
import sun.util.locale.LocaleUtils;

/** Finds the addresses and names of hosts: in hosts(5), and then in DNS. */
public final class Hosts {
    private Hosts() {}

    /** There is at least one. */
    public static List<byte[]> addressesOf(String name, boolean withIpv6) throws UnknownHostException {
        List<byte[]> addresses = new ArrayList<>();
        for (Table hosts = table(); hosts.nextLine(); ) {
            String literal = hosts.next();
            byte[] address = lists(hosts, name) ? parse(literal) : null;
            if (address != null && (withIpv6 || address.length == 4)) {
                addresses.add(address);
            }
        }
        boolean unanswered = false;
        // The JDK takes a "localhost" that is not found for the loopback address.
        if (addresses.isEmpty() && onlyFile() == null && !LocaleUtils.caseIgnoreMatch(name, "localhost")) {
            Resolver resolver = new Resolver();
            addresses = resolver.addressesOf(name, withIpv6);
            unanswered = resolver.unanswered;
        }
        if (addresses.isEmpty()) {
            throw new UnknownHostException(
                    name + (unanswered ? ": Temporary failure in name resolution" : ": Name or service not known"));
        }
        return addresses;
    }

    /** Null if the address has none. */
    public static String nameOf(byte[] address) {
        for (Table hosts = table(); hosts.nextLine(); ) {
            String name = Arrays.equals(parse(hosts.next()), address) ? hosts.next() : "";
            if (!name.isEmpty()) {
                return name;
            }
        }
        return onlyFile() == null ? new Resolver().nameOf(address) : null;
    }

    /** Null if the text is not an address. */
    static byte[] parse(String literal) {
        byte[] address = IPAddressUtil.textToNumericFormatV4(literal);
        return address != null ? address : IPAddressUtil.textToNumericFormatV6(literal);
    }

    private static boolean lists(Table line, String name) {
        for (String listed; !(listed = line.next()).isEmpty(); ) {
            if (LocaleUtils.caseIgnoreMatch(listed, name)) {
                return true;
            }
        }
        return false;
    }

    private static Table table() {
        String path = onlyFile();
        return new Table(path == null ? "/etc/hosts" : path, Table.BLANKS);
    }

    private static String onlyFile() {
        return SystemProperties.setting("jdk.net.hosts.file");
    }
}
