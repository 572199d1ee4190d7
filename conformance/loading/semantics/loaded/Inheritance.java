import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Loaded classes extend compiled ones. */
public class Inheritance implements Runnable {
    static class Square extends Api.Shape implements Loud {
        byte small = -3;
        String label = "square";

        @Override
        protected double area(float scale, long offset) {
            return scale + offset + small + weight++;
        }

        @Override
        public String name() {
            return label + "/" + super.name();
        }

        /** It is in another run-time package, so this overrides nothing. */
        String secret() {
            return "loaded";
        }
    }

    interface Loud extends Api.Greeter {
        @Override
        default String greet() {
            return Api.Greeter.super.greet() + "!";
        }
    }

    static class Broken extends Api.Fault {
        Broken() {
            super("broken");
        }

        @Override
        public String getMessage() {
            return "very " + super.getMessage();
        }
    }

    static class Counting extends ArrayList<String> {
        @Override
        public boolean add(String text) {
            return super.add(text + modCount);
        }
    }

    static class Labelled extends WeakReference<Object> {
        final String label = "label " + Api.level;

        Labelled(Object referent) {
            super(referent);
        }
    }

    static class Plain {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    enum Mood implements Api.Greeter { CALM, CROSS { @Override public String greet() { return "go away"; } } }

    @Override
    public void run() {
        Square square = new Square();
        Host.show("abstract class", () -> square.describe());
        Host.show("private to the package", () -> ((Api.Shape) square).secret());
        Host.show("clone", () -> square.copy().describe());
        Host.show("not cloneable", () -> new Plain().copy());
        Host.show("defaults", () -> Api.greet(square) + ", " + Api.greet(() -> "lambda"));
        Host.show("enum", () -> Api.greet(Mood.CALM) + ", " + Api.greet(Mood.valueOf("CROSS")) + " " + Mood.CROSS.compareTo(Mood.CALM));
        Host.show("compiled enum", () -> switch (Api.Colour.valueOf("GREEN")) {
            case GREEN -> 1;
            default -> 2;
        });
        Host.show("exception", () -> Api.call(() -> {
            throw new Broken();
        }));
        Host.show("list", () -> {
            List<String> list = new Counting();
            list.add("a");
            list.add("b");
            return list + " " + list.equals(List.of("a0", "b1"));
        });
        Host.show("weak reference", () -> {
            Labelled dead = new Labelled(new Plain());
            Labelled live = new Labelled(square);
            System.gc();
            return dead.get() + " " + dead.label + " " + (live.get() == square);
        });
        Host.show("thread", () -> {
            Thread thread = new Thread("worker") {
                @Override
                public void run() {
                    square.tag = getName() + " " + (currentThread() == this);
                }
            };
            thread.start();
            thread.join();
            return square.tag;
        });
    }
}
