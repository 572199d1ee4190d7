import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prints the commonest words of standard input: {@code cortado run examples/WordCount.java -- 5 < README.md}. */
public class WordCount {
    record Tally(String word, int count) {}

    public static void main(String[] args) throws IOException {
        int shown = args.length > 0 ? Integer.parseInt(args[0]) : 10;
        Map<String, Integer> counts = new HashMap<>();
        StringBuilder word = new StringBuilder();
        for (char letter : (new String(System.in.readAllBytes(), StandardCharsets.UTF_8) + " ").toCharArray()) {
            if (Character.isLetter(letter)) {
                word.append(Character.toLowerCase(letter));
            } else if (word.length() > 0) {
                counts.merge(word.toString(), 1, Integer::sum);
                word.setLength(0);
            }
        }

        List<Tally> tallies = new ArrayList<>();
        counts.forEach((text, count) -> tallies.add(new Tally(text, count)));
        tallies.sort((a, b) -> a.count() != b.count() ? b.count() - a.count() : a.word().compareTo(b.word()));
        for (Tally tally : tallies.subList(0, Math.min(shown, tallies.size()))) {
            System.out.println(tally.count() + "\t" + tally.word());
        }
    }
}
