import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;

/** What the loaded classes build on. Nothing in the host extends these types or changes these fields. */
public class Api {
    public static final List<String> LOG = new ArrayList<>();
    public static final int[] TABLE = {1, 2, 3};
    public static final Shape[] SHAPES = new Shape[1];
    public static int level = 1;
    public static Object shared;

    public abstract static class Shape implements Cloneable {
        protected long weight = 5;
        public Object tag;
        private final String early = name();

        protected Shape() {}

        protected abstract double area(float scale, long offset);

        public String name() {
            return "shape";
        }

        String secret() {
            return "compiled";
        }

        public final String describe() {
            return name() + " " + early + " " + area(1.5f, 1L << 33) + " " + secret() + " " + weight + " " + tag;
        }

        public Shape copy() throws CloneNotSupportedException {
            return (Shape) clone();
        }
    }

    public interface Greeter {
        String name();

        default String greet() {
            return "hello " + name();
        }
    }

    public interface WithoutDefaults {
        boolean IS_LOGGED = log("WithoutDefaults");
    }

    public interface WithDefaults {
        boolean IS_LOGGED = log("WithDefaults");

        default void nothing() {}
    }

    public static class Base {
        public static int copy = level;

        static {
            log("Base");
        }
    }

    public static class Fault extends Exception {
        public Fault(String message) {
            super(message);
        }
    }

    public enum Colour { RED, GREEN }

    public static boolean log(String event) {
        return LOG.add(event);
    }

    public static String state() {
        return level + " " + TABLE[1] + " " + shared + " " + (SHAPES[0] == null ? null : SHAPES[0].name());
    }

    public static String classify(Object object) {
        return (object instanceof Shape ? "S" : "-") + (object instanceof Greeter ? "G" : "-") + (object instanceof Shape[] ? "A" : "-")
                + (object instanceof Object[][] ? "M" : "-") + (object instanceof Cloneable ? "C" : "-")
                + (object instanceof String ? "T" : "-");
    }

    public static Object store(Object[] array, Object element) {
        array[0] = element;
        return array.clone().getClass().getName();
    }

    public static String greet(Greeter greeter) {
        return greeter.greet();
    }

    public static String literal() {
        return "one text";
    }

    public static Object call(Callable<?> action) throws Exception {
        try {
            return action.call();
        } catch (Fault fault) {
            return "caught " + fault.getMessage();
        }
    }

    public static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    public static String providers(ClassLoader loader) {
        String greetings = "";
        for (Greeter greeter : loader == null ? ServiceLoader.load(Greeter.class) : ServiceLoader.load(Greeter.class, loader)) {
            greetings += "<" + greeter.greet() + ">";
        }
        return greetings;
    }
}
