package cortado.library.locale;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Tells one catalogue which locales each name adds to the {@link Selection}.
 *
 * <p>A catalogue that the compiler finds late is offered the same names again, and must get its locales a few at a
 * time as the first did, because the work for one name is limited.
 */
final class Follower {
    /** How many locales had been chosen after each name that added some. */
    private static final Map<String, Integer> PROGRESS = new HashMap<>();

    private int seen;

    /** Root and English. */
    List<Locale> start() {
        return advance(Selection.ALWAYS_CHOSEN);
    }

    List<Locale> offer(String name) {
        int before = Selection.LOCALES.size();
        Selection.offer(name);
        return follow(name, before);
    }

    /** For a name from the command line. */
    List<Locale> require(String name) {
        int before = Selection.LOCALES.size();
        Selection.require(name);
        return follow(name, before);
    }

    private List<Locale> follow(String name, int before) {
        if (Selection.LOCALES.size() > before) {
            PROGRESS.put(name, Selection.LOCALES.size());
        }
        return advance(PROGRESS.getOrDefault(name, 0));
    }

    private List<Locale> advance(int end) {
        int start = seen;
        seen = Math.max(seen, end);
        return Selection.LOCALES.subList(start, seen);
    }
}
