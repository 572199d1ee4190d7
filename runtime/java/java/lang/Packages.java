package java.lang;

import java.util.HashMap;
import java.util.Map;

/** One {@link Package} for each name that has been asked for. */
final class Packages {
    private static final Map<String, Package> KNOWN = new HashMap<>();

    private Packages() {}

    static synchronized Package of(Class<?> type) {
        if (!KNOWN.containsKey(type.getPackageName())) {
            KNOWN.put(type.getPackageName(), new Package(type.getPackageName(), type.getModule()));
        }
        return KNOWN.get(type.getPackageName());
    }
}
