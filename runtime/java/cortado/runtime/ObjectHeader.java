package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The start of every object, as the compiler lays it out. Objects start at multiples of 8.
 *
 * <pre>
 * instance   | class: word | status: int | fields ...
 * array      | class: word | status: int | length: int | elements, aligned to their size ...
 * status     | identity hash, or 0 until someone asks: 26 bits | flags: 6 bits |
 * </pre>
 */
@Uninterruptible
public final class ObjectHeader {
    static final int ALIGNMENT = 8;
    static final int CLASS = 0;
    public static final int STATUS = WORD_BYTES;
    public static final int LENGTH = STATUS + 4;

    /** Some thread holds its monitor. */
    static final int LOCKED = 1;

    /** Some thread may be asleep until the monitor is free. */
    static final int CONTENDED = 1 << 1;

    /** Some thread may be asleep until it is notified. */
    static final int WAITED_ON = 1 << 2;

    /** It is in the image's read-only memory. */
    static final int READ_ONLY = 1 << 3;

    /** It is old, and the collector must hear of the next reference that is stored in it. */
    public static final int WATCHED = 1 << 4;

    /** It has memory of its own, and never moves. */
    static final int LARGE = 1 << 5;

    private static final int FLAG_BITS = 6;

    /** Threads race for it, and at worst give two objects one hash. */
    private static int hashSeed = 0x2545f491;

    private ObjectHeader() {}

    public static int identityHash(Object object) {
        Address word = Address.of(object).plus(STATUS);
        for (int status; (status = word.loadInt(0)) >>> FLAG_BITS == 0; ) {
            int seed = hashSeed;
            seed ^= seed << 13;
            seed ^= seed >>> 17;
            hashSeed = seed ^= seed << 5;
            Atomics.replace(word, status, status | seed << FLAG_BITS);
        }
        return word.loadInt(0) >>> FLAG_BITS;
    }

    @Inline
    public static int arrayLength(Object array) {
        return Address.of(array).loadInt(LENGTH);
    }

    /** The address of an array's element. */
    @Inline
    public static Address element(Object array, int index) {
        Class<?> type = array.getClass();
        return Address.of(array).plus(type.baseBytes).plus(Address.of(index).shiftLeft(type.elementShift));
    }

    @Inline
    static int status(Object object) {
        return Address.of(object).loadInt(STATUS);
    }

    /** Clears some flags and sets others, in one step. Gives the old status. */
    static int changeFlags(Object object, int cleared, int set) {
        Address word = Address.of(object).plus(STATUS);
        int status;
        do {
            status = word.loadInt(0);
        } while (!Atomics.replace(word, status, status & ~cleared | set));
        return status;
    }

    @Inline
    static Class<?> classAt(Address object) {
        return (Class<?>) object.loadWord(CLASS).toObject();
    }

    /** The size of the object at this address, with its padding. */
    @Inline
    static Address sizeAt(Address object) {
        Class<?> type = classAt(object);
        return type.elementShift < 0 ? Address.of(type.baseBytes) : arraySize(type, object.loadInt(LENGTH));
    }

    @Inline
    static Address arraySize(Class<?> type, int length) {
        return Address.of(length).shiftLeft(type.elementShift).plus(type.baseBytes + ALIGNMENT - 1).and(-ALIGNMENT);
    }
}
