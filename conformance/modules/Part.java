import java.util.List;

/** What {@link Shop} exports. */
public abstract class Part {
    public static int initialized;

    protected int price = 1;

    public abstract String name();

    public String describe() {
        return name() + " for " + price;
    }

    /** Something of its own for the base to keep, sort and print. */
    public List<? extends Comparable<?>> stock() {
        return List.of();
    }

    public static void refuse(String reason) {
        throw new IllegalStateException(reason);
    }
}
