// Guava's collections, cache, hashing, graphs and event bus.
// ci: no
// jars: guava.jar
// debian: libguava-java
import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.eventbus.*;
import com.google.common.graph.*;
import com.google.common.hash.*;
import java.nio.charset.StandardCharsets;

public class GuavaIndex {
    static class Listener {
        @Subscribe
        void hear(String event) { System.out.println("heard " + event); }
    }

    public static void main(String[] args) {
        Iterable<String> words = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split("the quick brown fox jumps over  the lazy dog");
        System.out.println(Multimaps.index(words, String::length) + " " + TreeMultiset.create(words));
        RangeSet<Integer> ranges = TreeRangeSet.create();
        for (String word : words) ranges.add(Range.closedOpen(word.charAt(0) - 'a', word.charAt(0) - 'a' + 2));
        System.out.println(ranges.complement());
        LoadingCache<String, String> cache = CacheBuilder.newBuilder().maximumSize(3).concurrencyLevel(1).recordStats()
                .build(CacheLoader.from(word -> CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, word)));
        for (String word : Iterables.concat(words, ImmutableList.of("dog"))) cache.getUnchecked(word);
        System.out.println(cache.stats().hitCount() + " " + cache.stats().evictionCount());
        for (HashFunction hash : ImmutableList.of(Hashing.murmur3_128(), Hashing.sha256(), Hashing.farmHashFingerprint64(), Hashing.crc32c())) {
            System.out.println(hash.hashString(Joiner.on('+').join(words), StandardCharsets.UTF_8));
        }
        MutableGraph<Integer> graph = GraphBuilder.directed().incidentEdgeOrder(ElementOrder.stable()).build();
        for (int node = 1; node < 12; node++) graph.putEdge(node / 2, node);
        System.out.println(ImmutableList.copyOf(Traverser.forGraph(graph).depthFirstPostOrder(0)));
        EventBus bus = new EventBus();
        bus.register(new Listener());
        bus.post("boot");
    }
}
