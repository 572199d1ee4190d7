import java.util.function.IntSupplier;
import java.util.function.Supplier;
import lib.Library;

/** Uses a library that has changed since, in each way that a JVM notices only when the code runs. */
public class Stale {
    static class Derived extends Library.Base {
        public int get() { return super.get(); }
    }

    static class Subclass extends Library {
        static int inherited() { return guarded(); }
    }

    static class Small implements Library.Growing {}

    static class Extension extends Library.Final {}

    /** A JVM cannot verify this class without the absent one, so none of it runs. */
    static class Catcher {
        static int get() {
            try {
                return Library.guarded();
            } catch (Library.AbsentException absent) {
                return 1;
            }
        }

        static int other() { return 2; }
    }

    static int sides(Library.Shape shape) { return shape.sides(); }

    static void attempt(String name, Supplier<Object> action) {
        try {
            System.out.println(name + ": " + action.get());
        } catch (NoClassDefFoundError | NoSuchFieldError | NoSuchMethodError | InstantiationError error) {
            System.out.println(name + ": " + error + ", " + error.getCause());
        } catch (LinkageError error) {
            System.out.println(name + ": " + error.getClass().getName());
        }
    }

    static synchronized int localsSurvive(int count) {
        try {
            count += 10;
            count += Library.Absent.get();
        } catch (NoClassDefFoundError absent) {
            count += 100;
        }
        return count;
    }

    public static void main(String[] args) {
        Object nothing = args.length > 0 ? args : null;
        attempt("call", () -> Library.Absent.get());
        attempt("again", () -> Library.Absent.count);
        attempt("new", () -> new Library.Absent());
        attempt("array", () -> new Library.Absent[1]);
        attempt("arrays", () -> new Library.Absent[1][1]);
        attempt("literal", () -> Library.Absent.class);
        attempt("superclass", () -> new Library.Orphan());
        attempt("test null", () -> 1 + (nothing instanceof Library.Absent ? 1 : 0));
        attempt("cast null", () -> (Library.Absent) nothing);
        attempt("test", () -> (Object) args instanceof Library.Absent);
        attempt("cast", () -> (Library.Absent) (Object) args);
        attempt("reference", () -> (IntSupplier) Library.Absent::get);
        attempt("untaken", () -> args.length > 0 ? Library.Absent.get() : 7);
        attempt("locals", () -> localsSurvive(args.length));
        attempt("removed field", () -> Library.removedField);
        attempt("removed method", () -> Library.removed(args, 1));
        attempt("private field", () -> Library.privateField);
        attempt("final field", () -> Library.finalField = 2);
        attempt("instance field", () -> Library.instanceField);
        attempt("private method", () -> Library.hidden());
        attempt("package method", () -> Library.packaged());
        attempt("protected method", () -> Library.guarded());
        attempt("inherited method", () -> Subclass.inherited());
        attempt("instance method", () -> Library.instance());
        attempt("abstract class", () -> new Library.Abstract());
        attempt("hidden class", () -> new Library.Hidden());
        attempt("former class", () -> Library.NowInterface.get());
        attempt("abstract super", () -> new Derived().get());
        attempt("final superclass", () -> new Extension());
        attempt("unverifiable", () -> Catcher.other());
        attempt("former interface", () -> sides(new Library.FormerShape()));
        attempt("interface", () -> sides(() -> 3));
        attempt("added method", () -> Library.Growing.use(new Small()));
    }
}
