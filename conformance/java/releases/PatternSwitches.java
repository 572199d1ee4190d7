// Switches on types, records, constants and guards.
// since: 21
import java.util.Arrays;
import java.util.List;

public class PatternSwitches {
    sealed interface Shape permits Circle, Box, Marker, Corner {}

    record Circle(double radius) implements Shape {}

    record Box(Shape inside, int depth) implements Shape {}

    enum Marker implements Shape {
        START,
        END {
            @Override
            public String toString() {
                return "the end";
            }
        }
    }

    enum Corner implements Shape { START, OTHER }

    record Pair<T>(T first, T second) {}

    record Faulty(int value) {
        @Override
        public int value() {
            throw new IllegalStateException("no value");
        }
    }

    /** Made by a switch while the program is built. */
    static final String EARLY = shape(new Box(Marker.END, 1));

    static int guards;

    public static void main(String[] arguments) {
        Object[] objects = {
            null, "", "text", 7, 700, 7L, 'c', new int[3], new String[] {"a"}, List.of(1), new Object(),
        };
        for (Object object : objects) {
            System.out.println(type(object));
        }
        System.out.println(guards + " guards ran");
        System.out.println(EARLY);
        Shape[] shapes = {
            new Circle(1.5), Marker.START, Marker.END, Corner.START, Corner.OTHER,
            new Box(new Circle(2), 3), new Box(new Box(Corner.START, 1), 2), new Box(null, 9), new Box(Marker.START, 0),
        };
        for (Shape shape : shapes) {
            System.out.println(shape(shape));
        }
        for (String text : Arrays.asList("one", "two", "three", "x", null)) {
            System.out.println(text(text));
        }
        for (int number : new int[] {-1, 0, 1, 1000, 65}) {
            System.out.println(number(number) + " " + letter((char) number) + " " + small((byte) number));
        }
        for (Marker marker : Marker.values()) {
            System.out.println(marker(marker, true) + " " + marker(marker, false));
        }
        System.out.println(pair(new Pair<>("a", "b")) + pair(new Pair<>(1, "b")) + pair(new Pair<>(null, 2)));
        failures();
    }

    static boolean counted(boolean outcome) {
        guards++;
        return outcome;
    }

    static String type(Object object) {
        return switch (object) {
            case null -> "nothing";
            case String text when counted(text.isEmpty()) -> "empty";
            case Integer number when counted(number > 100) -> "large " + number;
            case CharSequence text -> "characters " + text.length();
            case Number number when counted(number.intValue() == 7) -> "seven as " + number.getClass().getSimpleName();
            case int[] numbers -> numbers.length + " ints";
            case Object[] array -> "array of " + array[0];
            case List<?> list -> "list " + list;
            default -> "a " + object.getClass().getName();
        };
    }

    static String shape(Shape shape) {
        return switch (shape) {
            case Circle(double radius) -> "circle " + radius;
            case Marker.START -> "start marker";
            case Marker.END -> "end marker";
            case Corner.START -> "start corner";
            case Corner corner -> "corner " + corner;
            case Box(Circle(var radius), int depth) -> "circle " + radius + " at " + depth;
            case Box(Box(Shape inner, int deeper), int depth) -> shape(inner) + " at " + (depth + deeper);
            case Box(Shape inner, int depth) when inner == null -> "empty at " + depth;
            case Box box -> "boxed " + shape(box.inside());
        };
    }

    static int text(String text) {
        return switch (text) {
            case "one", "two" -> 1;
            case String other when other.length() > 2 -> 2;
            case null, default -> 3;
        };
    }

    static String number(Integer number) {
        return switch (number) {
            case -1, 1 -> "unit";
            case Integer other when other > 99 -> "large";
            case 0 -> "zero";
            case Integer other -> "just " + other;
        };
    }

    static String letter(Character letter) {
        return switch (letter) {
            case 'A' -> "first";
            case '\uffff' -> "last";
            case Character other -> "unit " + (int) other;
        };
    }

    static String small(Byte number) {
        return switch (number) {
            case -1 -> "all ones";
            case Byte other -> "byte " + other;
        };
    }

    static String marker(Marker marker, boolean early) {
        return switch (marker) {
            case Marker any when early && any.ordinal() > 0 -> "early " + any;
            case END -> "end";
            case Marker other -> "other " + other;
        };
    }

    static String pair(Pair<Object> pair) {
        return pair instanceof Pair<Object>(String first, String second) ? first + second : "-";
    }

    static void failures() {
        try {
            shape(null);
        } catch (NullPointerException expected) {
            System.out.println("no case for null");
        }
        Object faulty = new Faulty(1);
        try {
            System.out.println(faulty instanceof Faulty(int value) ? value : -1);
        } catch (MatchException expected) {
            System.out.println(expected + " from " + expected.getCause().getMessage());
        }
    }
}
