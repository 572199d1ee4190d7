package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** {@link System#arraycopy}. */
public final class ArrayCopy {
    private ArrayCopy() {}

    public static void copy(Object source, int from, Object target, int to, int count) {
        Class<?> sourceType = source.getClass();
        Class<?> targetType = target.getClass();
        boolean sameType = sourceType == targetType;
        if (!sourceType.isArray() || !sameType && !(source instanceof Object[] && target instanceof Object[])) {
            throw mismatch(sourceType, targetType);
        }
        int sourceLength = ObjectHeader.arrayLength(source);
        int targetLength = ObjectHeader.arrayLength(target);
        if ((from | to | count) < 0 || count > sourceLength - from || count > targetLength - to) {
            throw outOfBounds(from, sourceLength, to, targetLength, count);
        }
        if (sameType || TypeChecks.isInstance(source, targetType)) {
            if (Chunks.areNeeded()) {
                moveInChunks(source, from, target, to, count);
            } else {
                move(source, from, target, to, count);
            }
        } else {
            copyChecked((Object[]) source, from, (Object[]) target, to, count);
        }
    }

    /** Copies elements that are known to fit, with polls. */
    static void moveInChunks(Object source, int from, Object target, int to, int count) {
        int chunk = Chunks.BYTES >> source.getClass().elementShift;
        boolean backwards = source == target && from < to;
        for (; count > chunk; count -= chunk) {
            int skipped = backwards ? count - chunk : 0;
            move(source, from + skipped, target, to + skipped, chunk);
            from += backwards ? 0 : chunk;
            to += backwards ? 0 : chunk;
        }
        move(source, from, target, to, count);
    }

    @Inline
    @Uninterruptible
    private static void move(Object source, int from, Object target, int to, int count) {
        Address bytes = Address.of(count).shiftLeft(source.getClass().elementShift);
        DeletionBarrier.beforeCopy(target, ObjectHeader.element(target, to), bytes);
        Memory.move(ObjectHeader.element(target, to), ObjectHeader.element(source, from), bytes);
        Barrier.afterCopy(target, ObjectHeader.element(target, to), bytes);
    }

    /** The arrays differ, so they cannot overlap. The elements before a misfit stay copied. */
    private static void copyChecked(Object[] source, int from, Object[] target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target[to + i] = source[from + i];
        }
    }

    @Cold
    private static RuntimeException mismatch(Class<?> source, Class<?> target) {
        return new ArrayStoreException("arraycopy: cannot copy " + source.getName() + " into " + target.getName());
    }

    @Cold
    private static RuntimeException outOfBounds(int from, int sourceLength, int to, int targetLength, int count) {
        return new ArrayIndexOutOfBoundsException("arraycopy: " + count + " elements from " + from + " of "
                + sourceLength + " to " + to + " of " + targetLength);
    }
}
