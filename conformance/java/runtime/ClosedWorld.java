// Code that whole-program facts fold away, or nearly do, behaves as if it had run.
public class ClosedWorld {
    interface Unimplemented { int run(); }
    abstract static class Shape { abstract int sides(); }
    static class Never extends Shape { int sides() { return 0; } }
    static class Three extends Shape { int sides() { return 3; } }
    static class Four extends Shape { int sides() { return 4; } }
    static class Five extends Four { int sides() { return super.sides() + 1; } }

    static class Early {
        Early() { System.out.println("seen early " + peek()); }
        String peek() { return ""; }
    }
    static class Late extends Early {
        final String name;
        final int number;
        Late() { name = "late"; number = 9; }
        String peek() { return name + number; }
    }

    static class Partial {
        static Partial escaped;
        int always = 1, sometimes, readFirst, caught, afterEscape;
        Partial(boolean flag) {
            if (flag) sometimes = 2;
            always += readFirst;
            readFirst = 3;
            try { caught = flag ? fails(4) : 4; } catch (IllegalStateException e) { always++; }
        }
        Partial() {
            this(false);
            escaped = this;
            afterEscape = escaped.afterEscape + 5;
        }
        public String toString() { return "" + always + sometimes + readFirst + caught + afterEscape; }
    }

    static Unimplemented nothing;
    static int neverWritten;
    static byte narrow;
    static Object unread;

    static int fails(int value) { throw new IllegalStateException("fails " + value); }
    static int same(int value) { return value; }
    static synchronized long locked(long value) { if (value < 0) throw new ArithmeticException(); return value * 2; }

    static void attempt(String name, Runnable body) {
        try {
            body.run();
            System.out.println(name + " returned");
        } catch (RuntimeException e) {
            System.out.println(name + " " + e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        attempt("no receiver", () -> nothing.run());
        attempt("zero divisor", () -> same(7 / neverWritten));
        attempt("no result", () -> same(fails(same(1))));
        attempt("no instances", () -> { Object shape = new Three(); ((Never) shape).sides(); });
        attempt("null passes", () -> { Never never = (Never) (Object) nothing; unread = never; });
        attempt("unread field", () -> unread = new int[same(-1)]);
        attempt("unlocks", () -> locked(-1));
        System.out.println(new Late().peek() + " " + locked(21) + " " + new Partial(true) + " " + new Partial());
        int sides = 0;
        for (int i = 0; i < 4; i++) {
            Shape shape = i == 0 ? new Three() : i == 1 ? new Four() : i == 2 ? new Five() : null;
            sides = sides * 10 + (shape instanceof Four ? shape.sides() : shape instanceof Never ? 7 : 1);
            narrow += 100;
        }
        System.out.println(sides + " " + narrow + " " + same(2));
    }
}
