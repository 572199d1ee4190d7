import cortado.c.CExport;
import java.util.concurrent.ConcurrentHashMap;

/** A table of word counts, for C programs to use from any thread. */
public class Words {
    private static final ConcurrentHashMap<String, Integer> COUNTS = new ConcurrentHashMap<>();

    @CExport("words_add")
    static void add(String line) {
        for (int start = 0, end; start < line.length(); start = end + 1) {
            end = (line + ' ').indexOf(' ', start);
            COUNTS.merge(line.substring(start, end), 1, Integer::sum);
        }
    }

    @CExport("words_count")
    static int count(String word) {
        return COUNTS.getOrDefault(word, 0);
    }

    @CExport("words_commonest")
    static String commonest() {
        String best = null;
        for (String word : COUNTS.keySet()) {
            best = best == null || count(word) > count(best) ? word : best;
        }
        if (best == null) {
            throw new IllegalStateException("there are no words yet");
        }
        return best;
    }
}
