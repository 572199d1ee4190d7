import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;

@Gear.Made(in = "steel")
public class Gear extends Part {
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Made {
        String in();
    }

    public static class Jammed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    enum Size { SMALL, LARGE }

    record Tooth(int number, Size size) implements Comparable<Tooth> {
        @Override
        public int compareTo(Tooth other) {
            return other.number - number;
        }
    }

    /** Only these refer to the heap: an object of the module, and a static field. */
    private static final List<String> LOG = new ArrayList<>();

    private static String latest;

    public int teeth = 12;

    static {
        initialized++;
    }

    public Gear() {
        price = 5;
    }

    @Override
    public String name() {
        return "gear";
    }

    @Override
    public List<Tooth> stock() {
        List<Tooth> stock = new LinkedList<>();
        for (int i = 0; i < 3; i++) {
            stock.add(new Tooth(i, Size.valueOf(i == 1 ? "LARGE" : "SMALL")));
        }
        return stock;
    }

    public static String log(int number) {
        LOG.add(latest = "turn " + number);
        return LOG.get(0) + " to " + latest;
    }

    public int count() {
        return Tally.next();
    }

    public Object[] identities() {
        return new Object[] {Tally.class, "in both", new Tally[0].getClass()};
    }

    public void jam(Runnable work) {
        try {
            work.run();
        } catch (IllegalStateException refused) {
            throw (Jammed) new Jammed().initCause(refused);
        }
    }
}
