// Lists, hash maps, a tree map and sorting.
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

public class Collect {
    public static void main(String[] args) {
        List<String> words = new ArrayList<>();
        Collections.addAll(words, args);
        words.add("default");
        Collections.sort(words);
        Map<String, Integer> counts = new HashMap<>();
        for (String word : words) {
            counts.merge(word, 1, Integer::sum);
        }
        System.out.println(words + " " + new TreeMap<>(counts));
    }
}
