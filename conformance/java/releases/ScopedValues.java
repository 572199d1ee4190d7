// Scoped values, which keep their bindings and a cache in each thread.
// since: 25
import java.util.NoSuchElementException;

public class ScopedValues {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static void main() throws InterruptedException {
        show("outside");
        ScopedValue.where(USER, "ada").where(DEPTH, 1).call(() -> {
            show("bound");
            try {
                ScopedValue.where(DEPTH, 2).run(() -> {
                    show("rebound");
                    throw new IllegalStateException();
                });
            } catch (IllegalStateException _) {
                show("after a throw");
            }
            Thread.startVirtualThread(() -> ScopedValue.where(DEPTH, 3).run(() -> show("another thread"))).join();
            show("still bound");
            return null;
        });
        try {
            USER.get();
        } catch (NoSuchElementException _) {
            show("unbound again");
        }
    }

    static void show(String place) {
        System.out.println(place + ": " + USER.orElse("nobody") + " " + (DEPTH.isBound() ? DEPTH.get() : 0));
    }
}
