package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.Allocator;

/** A class or another constant. For a {@code new}, it is the class to make an instance of. */
@Unchecked
public final class ValueLink extends Link {
    public final Object value;

    ValueLink(Object value) {
        this.value = value;
    }

    /** Makes an instance. */
    @NoStackCheck
    @Override
    void run(Stack stack, int base) {
        prepare();
        Object instance = Allocator.newInstance((Class<?>) value);
        stack.references[base] = instance;
    }
}
