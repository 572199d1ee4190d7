package lib;

/** What `Stale` is compiled against. */
public class Library {
    public static int removedField;
    public static int privateField;
    public static int finalField;
    public static int instanceField;

    public static int removed(String[] names, long count) { return 0; }
    public static int hidden() { return 0; }
    public static int packaged() { return 0; }
    public static int guarded() { return 0; }
    public static int instance() { return 0; }

    public static class Absent {
        public static int count;
        public static int get() { return 0; }
    }

    public static class AbsentException extends RuntimeException {}
    public static class Orphan extends Absent {}
    public static class Abstract {}
    public static class Hidden {}

    public static class NowInterface {
        public static int get() { return 0; }
    }

    public static class Base {
        public int get() { return 0; }
    }

    public static class Final {}

    public interface Growing {
        static int use(Growing growing) { return 0; }
    }

    public interface Shape {
        int sides();
    }

    public static class FormerShape implements Shape {
        public int sides() { return 0; }
    }
}
