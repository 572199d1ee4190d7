package cortado.library;

import cortado.runtime.Address;
import cortado.runtime.NativeMemory;
import cortado.system.CStrings;
import cortado.system.RealPath;
import cortado.system.WholeFile;

/** The time zone that the running system is set to. */
public final class DeviceZone {
    private static final String LOCAL_TIME = "/etc/localtime";
    private static final String FOLDER = "zoneinfo/";

    private DeviceZone() {}

    /** From {@code TZ}, or the link {@code /etc/localtime}, or {@code /etc/timezone}. It is empty if none tells. */
    public static String name() {
        String name = variable();
        if (name.isEmpty() || name.equals(LOCAL_TIME)) {
            name = linkTarget(LOCAL_TIME);
        }
        if (name.isEmpty()) {
            name = lastLine("/etc/timezone");
        }
        name = name.contains(FOLDER) ? name.substring(name.indexOf(FOLDER) + FOLDER.length()) : name;
        return name.startsWith("posix/") ? name.substring("posix/".length()) : name;
    }

    /**
     * For a zone with no known name: its standard offset, as a custom ID such as "GMT+01:00". That comes from a POSIX
     * rule such as "CET-1CEST", in {@code TZ} or at the end of a zone file (RFC 8536, 3.3).
     */
    public static String offset() {
        String rule = variable().isEmpty() ? lastLine(LOCAL_TIME) : variable();
        int start = rule.indexOf('>') + 1;
        while (start < rule.length() && rule.charAt(start) >= 'A') {
            start++;
        }
        // POSIX counts hours to the west.
        String sign = rule.startsWith("-", start) ? "+" : "-";
        start += rule.startsWith("-", start) || rule.startsWith("+", start) ? 1 : 0;
        int end = start;
        while (end < rule.length() && rule.charAt(end) >= '0' && rule.charAt(end) <= ':') {
            end++;
        }
        String amount = rule.substring(start, end);
        return amount.isEmpty() || amount.equals("0") ? "GMT" : "GMT" + sign + amount;
    }

    private static String variable() {
        String value = System.getenv("TZ");
        return value == null ? "" : value.startsWith(":") ? value.substring(1) : value;
    }

    private static String linkTarget(String path) {
        Address room = NativeMemory.allocate(Address.of(CStrings.PATH_MAX));
        try {
            return CStrings.decode(CStrings.read(room, Math.max(RealPath.readLink(CStrings.encode(path), room), 0)));
        } finally {
            NativeMemory.free(room);
        }
    }

    private static String lastLine(String path) {
        byte[] bytes = WholeFile.read(path);
        String text = bytes == null ? "" : CStrings.decode(bytes).trim();
        return text.substring(text.lastIndexOf('\n') + 1);
    }
}
