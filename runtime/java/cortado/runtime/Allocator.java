package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Makes objects, by bumping a pointer through the thread's buffer of zeroed memory. */
public final class Allocator {
    /** Below this length, an array's size cannot overflow a 32-bit word. */
    private static final int SHORT_ARRAY = 1 << 15;

    private Allocator() {}

    /** An instance with zero fields, on which no constructor has run. */
    @Inline
    @NoStackCheck
    public static Object newInstance(Class<?> type) {
        Address block = ThreadContext.load(ThreadContext.CURSOR);
        Address bytes = Address.of(type.baseBytes);
        // Compare the space left: cursor + bytes could wrap in a 32-bit address space.
        if (ThreadContext.load(ThreadContext.LIMIT).minus(block).isBelow(bytes)) {
            return newInstanceSlowly(type);
        }
        ThreadContext.store(ThreadContext.CURSOR, block.plus(bytes));
        return format(block, type);
    }

    /** An array of zeros. The length must not be negative. */
    @Inline
    @NoStackCheck
    public static Object newArray(Class<?> type, int length) {
        Address block = ThreadContext.load(ThreadContext.CURSOR);
        Address bytes = ObjectHeader.arraySize(type, length);
        if (length >= SHORT_ARRAY || ThreadContext.load(ThreadContext.LIMIT).minus(block).isBelow(bytes)) {
            return newArraySlowly(type, length);
        }
        ThreadContext.store(ThreadContext.CURSOR, block.plus(bytes));
        block.storeInt(ObjectHeader.LENGTH, length);
        return format(block, type);
    }

    /** Nested arrays, with one length for each level that is to be filled. */
    public static Object newArrays(Class<?> type, int[] lengths) {
        for (int length : lengths) {
            if (length < 0) {
                Failures.arrayLength(length);
            }
        }
        return newLevel(type, lengths, 0);
    }

    /** A shallow copy, with an identity of its own. */
    public static Object copy(Object original) {
        Class<?> type = original.getClass();
        Object copy = type.isArray() ? newArray(type, ObjectHeader.arrayLength(original)) : newInstance(type);
        if (Chunks.areNeeded() && type.isArray()) {
            ArrayCopy.moveInChunks(original, 0, copy, 0, ObjectHeader.arrayLength(original));
        } else {
            copyBody(copy, original);
        }
        return copy;
    }

    private static Object newLevel(Class<?> type, int[] lengths, int level) {
        Object array = newArray(type, lengths[level]);
        if (level + 1 < lengths.length) {
            Object[] rows = (Object[]) array;
            for (int i = 0; i < rows.length; i++) {
                rows[i] = newLevel(type.getComponentType(), lengths, level + 1);
            }
        }
        return array;
    }

    @Cold
    @NoStackCheck
    private static Object newInstanceSlowly(Class<?> type) {
        Address bytes = Address.of(type.baseBytes);
        Address block = Heap.allocate(bytes);
        return Chunks.isLong(bytes) ? Chunks.finish(block.toObject(), bytes, type, 0) : format(block, type);
    }

    @Cold
    @NoStackCheck
    private static Object newArraySlowly(Class<?> type, int length) {
        if (length > Heap.longestArray(type.elementShift)) {
            Failures.outOfMemory();
        }
        Address bytes = ObjectHeader.arraySize(type, length);
        Address block = Heap.allocate(bytes);
        if (Chunks.isLong(bytes)) {
            return Chunks.finish(block.toObject(), bytes, type, length);
        }
        block.storeInt(ObjectHeader.LENGTH, length);
        return format(block, type);
    }

    @Inline
    @Uninterruptible
    private static Object format(Address block, Class<?> type) {
        block.storeWord(ObjectHeader.CLASS, Address.of(type));
        // A thread that gets the object by a race must still see its header and its zeros.
        Fences.storeStore();
        return block.toObject();
    }

    @Uninterruptible
    private static void copyBody(Object copy, Object original) {
        Address from = Address.of(original);
        int header = ObjectHeader.LENGTH;
        Memory.move(Address.of(copy).plus(header), from.plus(header), ObjectHeader.sizeAt(from).minus(header));
    }
}
