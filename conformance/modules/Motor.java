import java.util.Deque;

/** Its module depends on that of {@link Gear}. */
public class Motor extends Gear {
    @Override
    public String name() {
        return "motor with a " + super.name() + " of " + teeth;
    }

    /** Neither the base nor the module that makes the list calls these methods of it. */
    @Override
    public String describe() {
        Deque<?> stock = (Deque<?>) stock();
        return super.describe() + ", from " + stock.descendingIterator().next() + " to " + stock.peekFirst();
    }
}
