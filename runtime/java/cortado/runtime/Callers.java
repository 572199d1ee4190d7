package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Compiled code leaves its class here just before it calls a method that is caller-sensitive. */
@Uninterruptible
public final class Callers {
    private Callers() {}

    public static Class<?> get() {
        return Threads.current().caller;
    }

    @Inline
    static void set(Class<?> caller) {
        Threads.current().caller = caller;
    }
}
