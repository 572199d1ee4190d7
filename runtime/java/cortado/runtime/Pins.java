package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The arrays of primitives whose elements C is using. Each thread has a list of them, which costs nothing more until a
 * collection makes {@link Islands} of them.
 */
@Uninterruptible
public final class Pins {
    public static final int BYTES = 2 * WORD_BYTES;

    private static final int NEXT = 0;
    private static final int ARRAY = WORD_BYTES;

    private Pins() {}

    /** Fills in a pin, and gives the address of the elements. The array may be null. */
    @Inline
    public static Address add(Address pin, Object array) {
        pin.storeWord(NEXT, ThreadContext.load(ThreadContext.PINS));
        pin.storeWord(ARRAY, Address.of(array));
        ThreadContext.store(ThreadContext.PINS, pin);
        return elements(array);
    }

    public static void remove(Address pin) {
        Address link = ThreadContext.slot(ThreadContext.load(ThreadContext.SELF), ThreadContext.PINS);
        while (!link.loadWord(0).is(pin)) {
            link = link.loadWord(0).plus(NEXT);
        }
        link.storeWord(0, next(pin));
    }

    /** The running thread's latest pin of an array; zero if it has none. */
    public static Address find(Object array) {
        Address pin = ThreadContext.load(ThreadContext.PINS);
        while (!pin.isZero() && !pin.loadWord(ARRAY).is(Address.of(array))) {
            pin = next(pin);
        }
        return pin;
    }

    /** Where the elements are until the next safepoint; zero for null. */
    @Inline
    static Address elements(Object array) {
        return array == null ? Address.zero() : ObjectHeader.element(array, 0);
    }

    @Inline
    static Address first(Address context) {
        return Build.WITH_C ? ThreadContext.get(context, ThreadContext.PINS) : Address.zero();
    }

    @Inline
    static Address next(Address pin) {
        return pin.loadWord(NEXT);
    }

    /** The word that holds the array, which is a root. */
    @Inline
    static Address slot(Address pin) {
        return pin.plus(ARRAY);
    }
}
