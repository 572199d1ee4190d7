package cortado.runtime.jni;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.runtime.Address;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * What C holds in place of an object: an index into an ordinary array, with its kind in the low two bits. So no
 * collector has to know of JNI.
 */
final class Handles {
    static final int KIND_BITS = 2;
    static final int KIND_MASK = (1 << KIND_BITS) - 1;

    /** The index, plus 1, is into the thread's {@link Locals}. */
    static final int LOCAL = 0;

    static final int WEAK = 1;
    static final int GLOBAL = 2;

    /** A local reference to a class. A class never moves, so this has its address and no index. */
    static final int CLASS = 3;

    /** It holds a {@link WeakReference} for a weak handle. */
    private static volatile Object[] globals = new Object[0];

    /** The indices that are free. */
    private static int[] free = new int[0];

    private static int freeCount;

    private Handles() {}

    @NoStackCheck
    static Object resolve(Address handle) {
        int index = handle.toInt() >>> KIND_BITS;
        return switch (kindOf(handle)) {
            case LOCAL -> index == 0 ? null : Locals.current().get(index - 1);
            case WEAK -> globals[index] instanceof WeakReference<?> reference ? reference.get() : null;
            case GLOBAL -> globals[index];
            default -> handle.minus(CLASS).toObject();
        };
    }

    /** A new local reference. */
    static Address local(Object object) {
        return Locals.reserve(1).add(object);
    }

    static Address global(Object object) {
        return object == null ? Address.zero() : Address.of(store(object) << KIND_BITS | GLOBAL);
    }

    static Address weak(Object object) {
        return object == null ? Address.zero() : Address.of(store(new WeakReference<>(object)) << KIND_BITS | WEAK);
    }

    /** A handle of any other kind is left alone. */
    static void delete(Address handle, int kind) {
        int index = handle.toInt() >>> KIND_BITS;
        if (kindOf(handle) != kind || handle.isZero()) {
            return;
        }
        if (kind == LOCAL) {
            Locals.current().delete(index - 1);
        } else {
            remove(index);
        }
    }

    @Inline
    static int kindOf(Address handle) {
        return handle.toInt() & KIND_MASK;
    }

    private static synchronized int store(Object object) {
        if (freeCount == 0) {
            int count = globals.length;
            int[] indices = new int[Math.max(2 * count, 16)];
            globals = Arrays.copyOf(globals, indices.length);
            for (int index = indices.length - 1; index >= count; index--) {
                indices[freeCount++] = index;
            }
            free = indices;
        }
        int index = free[--freeCount];
        globals[index] = object;
        return index;
    }

    private static synchronized void remove(int index) {
        if (globals[index] != null) {
            globals[index] = null;
            free[freeCount++] = index;
        }
    }
}
