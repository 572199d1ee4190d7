// A source file with no class, whose main is an instance method, and the rest of Java 25's syntax.
// since: 25
// args: ignored

final List<String> log = new ArrayList<>(List.of("constructed"));

record Point(int x, int y) {}

static class Base {
    Base(int size) {
        IO.println("base of " + size + " sees " + label());
    }

    String label() {
        return "nothing";
    }
}

static class Derived extends Base {
    final String label;
    final long wide;

    Derived(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("refused before super");
        }
        label = size == 0 ? "empty" : "full";
        wide = 1L << 40;
        super(2 * size);
    }

    @Override
    String label() {
        return label + " " + wide;
    }
}

void main() {
    IO.println(getClass().getName() + " " + log);
    for (int size = 1; size >= -1; size--) {
        try {
            new Derived(size);
        } catch (IllegalArgumentException _) {
            IO.println("refused");
        }
    }
    for (Object object : List.of(new Point(1, 2), "text", 3, 4.0)) {
        IO.print(switch (object) {
            case Point(int x, _) -> "x " + x;
            case String _, Integer _ -> " plain";
            default -> " other";
        });
    }
    IO.println();
    IO.println(IO.readln("no input: "));
}
