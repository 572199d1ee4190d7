// Compiles a generated project with the Eclipse compiler, against the classes in `java.base.jar`.
// jars: ecj.jar
// scale: native=600
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

public class Ecj {
    static final String TEMPLATE = """
        import java.util.*;
        import java.util.function.*;
        import java.util.stream.*;

        /** One stage of a pipeline. */
        public class Stage$THIS<T extends Comparable<T>> implements Iterable<T> {
            enum Mode { FAST, EXACT, IDLE }

            interface Listener<E> { void changed(E before, E after); }

            private final Map<String, List<T>> groups = new TreeMap<>();
            private final List<Listener<? super T>> listeners = new ArrayList<>();
            private Stage$LAST<String> source;
            private long total = $THIS;

            public void add(String key, T item) {
                List<T> group = groups.computeIfAbsent(key, unused -> new ArrayList<>());
                for (Listener<? super T> listener : listeners) listener.changed(group.isEmpty() ? null : group.get(0), item);
                group.add(item);
            }

            public <R> List<R> select(Predicate<? super T> test, Function<? super T, ? extends R> change) {
                return groups.values().stream().flatMap(List::stream).filter(test).map(change).collect(Collectors.toList());
            }

            public int weigh(Mode mode, int[][] table) {
                int sum = 0;
                for (int row = 0; row < table.length; row++) {
                    for (int cell : table[row]) {
                        switch (mode) {
                            case FAST: sum += cell << 2 ^ row; break;
                            case EXACT: sum = sum * 31 + (cell > $THIS ? cell / 3 : -cell); break;
                            default: total += source == null ? 1 : source.describe("row" + row).length();
                        }
                    }
                }
                return sum;
            }

            public String describe(String key) {
                try (Scanner scanner = new Scanner(key)) {
                    return key + ": " + Collections.max(groups.get(scanner.next())) + " of " + total;
                } catch (NoSuchElementException | IllegalStateException failure) {
                    return failure.getMessage();
                } finally {
                    synchronized (this) { total++; }
                }
            }

            @Override
            public Iterator<T> iterator() {
                Deque<T> left = new ArrayDeque<>(select(Objects::nonNull, item -> item));
                return new Iterator<T>() {
                    public boolean hasNext() { return !left.isEmpty(); }
                    public T next() { return left.removeFirst(); }
                };
            }
        }
        """;

    public static void main(String[] args) throws IOException {
        File sources = new File("sources" + args[0]), classes = new File("classes" + args[0]);
        sources.mkdirs();
        for (int i = Integer.parseInt(args[0]) - 1; i >= 0; i--) {
            try (FileOutputStream out = new FileOutputStream(new File(sources, "Stage" + i + ".java"))) {
                out.write(TEMPLATE.replace("$THIS", "" + i).replace("$LAST", "" + i / 2).getBytes(StandardCharsets.UTF_8));
            }
        }
        String[] command = {"-8", "-nowarn", "-proc:none", "-bootclasspath", "java.base.jar", "-d", "" + classes, "" + sources};
        if (!BatchCompiler.compile(command, new PrintWriter(System.out), new PrintWriter(System.err), null)) {
            System.exit(1);
        }
        int checksum = 0;
        for (File file : classes.listFiles()) {
            try (FileInputStream in = new FileInputStream(file)) {
                checksum += Arrays.hashCode(in.readAllBytes());
            }
        }
        System.out.println(checksum);
    }
}
