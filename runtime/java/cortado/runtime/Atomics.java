package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Sequentially consistent accesses at an offset in an object, as for {@link ObjectMemory}.
 *
 * <p>On a 32-bit CPU, one lock guards every atomic access to 64 bits. The compiler takes it around
 * volatile {@code long} and {@code double} fields too.
 */
@Uninterruptible
public final class Atomics {
    private static final SpinLock WIDE = new SpinLock();

    private Atomics() {}

    /** Gives what was there, and stores {@code value} if that was {@code expected}. */
    @Inline
    public static int exchangeInt(Object object, long offset, int expected, int value) {
        if (Parts.concurrent()) {
            return at(object, offset).compareAndSwap(expected, value);
        }
        int found = ObjectMemory.loadInt(object, offset);
        if (found == expected) {
            ObjectMemory.storeInt(object, offset, value);
        }
        return found;
    }

    @Inline
    public static long exchangeLong(Object object, long offset, long expected, long value) {
        if (Parts.concurrent() && WORD_BYTES == 8) {
            return at(object, offset).compareAndSwap(Address.of(expected), Address.of(value)).toLong();
        }
        lockWide();
        long found = ObjectMemory.loadLong(object, offset);
        if (found == expected) {
            ObjectMemory.storeLong(object, offset, value);
        }
        unlockWide();
        Fences.full();
        return found;
    }

    @Inline
    public static Object exchangeReference(Object object, long offset, Object expected, Object value) {
        Object found;
        DeletionBarrier.beforeUncheckedStore(object, offset);
        if (Parts.concurrent()) {
            found = at(object, offset).compareAndSwap(Address.of(expected), Address.of(value)).toObject();
        } else if ((found = ObjectMemory.loadReference(object, offset)) == expected) {
            ObjectMemory.storeReference(object, offset, value);
        }
        Barrier.afterUncheckedStore(object, offset);
        return found;
    }

    /** A store with no order, which the collector hears of. */
    @Inline
    public static void storeReference(Object object, long offset, Object value) {
        DeletionBarrier.beforeUncheckedStore(object, offset);
        ObjectMemory.storeReference(object, offset, value);
        Barrier.afterUncheckedStore(object, offset);
    }

    /** A load with no order that does not tear. */
    @Inline
    public static long loadLong(Object object, long offset) {
        lockWide();
        long value = ObjectMemory.loadLong(object, offset);
        unlockWide();
        return value;
    }

    /** A store with no order that does not tear. */
    @Inline
    public static void storeLong(Object object, long offset, long value) {
        lockWide();
        ObjectMemory.storeLong(object, offset, value);
        unlockWide();
    }

    /** Replaces the word if it is {@code expected}, and tells whether it did. */
    @Inline
    static boolean replace(Address word, int expected, int value) {
        if (Parts.concurrent()) {
            return word.compareAndSwap(expected, value) == expected;
        }
        word.storeInt(0, value);
        return true;
    }

    static void lockWide() {
        if (WORD_BYTES < 8) {
            WIDE.lock();
        }
    }

    static void unlockWide() {
        if (WORD_BYTES < 8) {
            WIDE.unlock();
        }
    }

    @Inline
    private static Address at(Object object, long offset) {
        return Address.of(object).plus(Address.of(offset));
    }
}
