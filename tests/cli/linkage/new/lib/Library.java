package lib;

/** What `Stale` runs with. The test deletes the classes whose names start with `Absent`. */
public class Library {
    private static int privateField;
    public static final int finalField = Integer.parseInt("1");
    public int instanceField;

    private static int hidden() { return 0; }
    static int packaged() { return 0; }
    protected static int guarded() { return 0; }
    public int instance() { return 0; }

    public static class Absent {}
    public static class AbsentException extends RuntimeException {}
    public static class Orphan extends Absent {}
    public abstract static class Abstract {}
    static class Hidden {}

    public interface NowInterface {
        static int get() { return 0; }
    }

    public abstract static class Base {
        public abstract int get();
    }

    public static final class Final {}

    public interface Growing {
        int added();

        static int use(Growing growing) { return growing.added(); }
    }

    public interface Shape {
        int sides();
    }

    public static class FormerShape {
        public int sides() { return 0; }
    }
}
