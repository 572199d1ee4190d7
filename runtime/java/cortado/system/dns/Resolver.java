package cortado.system.dns;

import cortado.system.CStrings;
import cortado.system.Table;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/** Looks names up in DNS, as resolv.conf(5) says. Each is good for one look-up. */
final class Resolver {
    private static final int PORT = 53;
    private static final int MOST_SERVERS = 3;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** Whether some question got no answer, so that the name may yet exist. */
    boolean unanswered;

    private final List<NameServer> servers = new ArrayList<>();
    private final List<String> domains = new ArrayList<>();
    private long dotsOfFullNames = 1;
    private long seconds = 5;
    private long attempts = 2;

    Resolver() {
        String path = SystemProperties.setting("cortado.resolv.conf");
        for (Table table = new Table(path == null ? "/etc/resolv.conf" : path, Table.BLANKS); table.nextLine(); ) {
            String keyword = table.next();
            boolean searches = keyword.equals("search") || keyword.equals("domain");
            if (searches) {
                domains.clear();
            }
            for (String value; !(value = table.next()).isEmpty() && value.charAt(0) != ';'; ) {
                if (searches) {
                    domains.add(withoutFinalDot(value));
                } else if (keyword.equals("nameserver")) {
                    addServer(value);
                } else if (keyword.equals("options")) {
                    dotsOfFullNames = option(value, "ndots:", dotsOfFullNames, 15);
                    seconds = Math.max(option(value, "timeout:", seconds, 30), 1);
                    attempts = Math.max(option(value, "attempts:", attempts, 5), 1);
                }
            }
        }
        if (servers.isEmpty()) {
            addServer("127.0.0.1");
        }
    }

    /** A name with few dots is tried in the search domains first, and one that ends in a dot only as it is. */
    List<byte[]> addressesOf(String name, boolean withIpv6) {
        int dots = 0;
        for (int i = 0; i < name.length(); i++) {
            dots += name.charAt(i) == '.' ? 1 : 0;
        }
        int searched = name.endsWith(".") ? 0 : domains.size();
        int turnOfName = dots >= dotsOfFullNames ? 0 : searched;
        List<byte[]> addresses = new ArrayList<>();
        // After a failure, a later domain might give the address of quite another host.
        for (int turn = 0, domain = 0; turn <= searched && addresses.isEmpty() && !unanswered; turn++) {
            String full = turn == turnOfName ? withoutFinalDot(name) : name + "." + domains.get(domain++);
            if (ask(full, Query.A, addresses) && withIpv6) {
                ask(full, Query.AAAA, addresses);
            }
        }
        return addresses;
    }

    /** Null if the address has none. */
    String nameOf(byte[] address) {
        StringBuilder reversed = new StringBuilder();
        for (int i = address.length - 1; i >= 0; i--) {
            if (address.length == 4) {
                reversed.append(address[i] & 0xff).append('.');
            } else {
                reversed.append(Integer.toHexString(address[i] & 0xf)).append('.');
                reversed.append(Integer.toHexString(address[i] >> 4 & 0xf)).append('.');
            }
        }
        List<byte[]> names = new ArrayList<>();
        ask(reversed.append(address.length == 4 ? "in-addr.arpa" : "ip6.arpa").toString(), Query.PTR, names);
        return names.isEmpty() ? null : CStrings.decode(names.get(0));
    }

    /** Adds the answers to a list, and tells whether the name is known to exist. */
    private boolean ask(String name, int type, List<byte[]> answers) {
        Query query = Query.about(name, type);
        if (query == null) {
            return false;
        }
        for (int turn = 0; turn < attempts * servers.size(); turn++) {
            byte[] reply = servers.get(turn % servers.size()).ask(query, seconds * NANOS_PER_SECOND);
            if (reply != null && Query.status(reply) == Query.NO_SUCH_NAME) {
                return false;
            }
            if (reply != null && Query.status(reply) == Query.NO_ERROR) {
                query.addAnswers(reply, answers);
                return true;
            }
        }
        unanswered = true;
        return false;
    }

    /** Takes an address, or as on OpenBSD "[address]:port". */
    private void addServer(String text) {
        int bracket = text.charAt(0) == '[' ? text.indexOf(']') : -1;
        long port = bracket < 0 ? PORT : text.startsWith("]:", bracket) ? Table.number(text.substring(bracket + 2)) : 0;
        String literal = bracket < 0 ? text : text.substring(1, bracket);
        try {
            if (Hosts.parse(literal) != null && port > 0 && port <= 0xffff && servers.size() < MOST_SERVERS) {
                servers.add(new NameServer(InetAddress.getByName(literal), (int) port));
            }
        } catch (UnknownHostException noSuchScope) {
            // Like any other line that makes no sense, it is passed over.
        }
    }

    private static String withoutFinalDot(String name) {
        return name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
    }

    private static long option(String text, String name, long otherwise, int most) {
        long value = text.startsWith(name) ? Table.number(text.substring(name.length())) : -1;
        return value < 0 ? otherwise : Math.min(value, most);
    }
}
