package cortado.runtime.jit;

/** The method is past one of the JIT's limits or cannot be linked yet, and stays interpreted. */
@SuppressWarnings("serial")
final class Unfit extends RuntimeException {
    Unfit() {
        super(null, null, false, false);
    }

    static void unless(boolean fits) {
        if (!fits) {
            throw new Unfit();
        }
    }
}
