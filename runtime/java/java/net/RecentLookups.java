package java.net;

import cortado.system.Table;

/** Remembers look-ups of names for as long as the JVM does, in a table of fixed size. */
final class RecentLookups {
    private static final RecentLookups[] RECENT = new RecentLookups[64];

    private final String host;
    private final long time = System.nanoTime();

    /** Null if the name was not found. */
    private final InetAddress[] addresses;

    private RecentLookups(String host, InetAddress[] addresses) {
        this.host = host;
        this.addresses = addresses;
    }

    static InetAddress[] addressesOf(String host, boolean mayBeOld) throws UnknownHostException {
        int slot = host.hashCode() & RECENT.length - 1;
        RecentLookups recent = RECENT[slot];
        if (!mayBeOld || recent == null || !recent.host.equals(host) || recent.hasExpired()) {
            try {
                recent = new RecentLookups(host, InetAddressPatch.lookUp(host));
                RECENT[slot] = recent;
            } catch (UnknownHostException unknown) {
                RECENT[slot] = new RecentLookups(host, null);
                throw unknown;
            }
        }
        if (recent.addresses == null) {
            throw new UnknownHostException(host);
        }
        return recent.addresses.clone();
    }

    /** A setting that is not a count of seconds, such as -1, means never. */
    private boolean hasExpired() {
        boolean found = addresses != null;
        String setting = SystemProperties.setting(found ? "sun.net.inetaddr.ttl" : "sun.net.inetaddr.negative.ttl");
        long seconds = setting != null ? Table.number(setting) : found ? 30 : 10;
        return seconds >= 0 && (System.nanoTime() - time) / 1_000_000_000 >= seconds;
    }
}
