package java.lang.invoke;

import cortado.annotation.Inline;
import cortado.runtime.Build;
import cortado.runtime.Fences;
import cortado.runtime.Memory;
import cortado.runtime.ObjectHeader;
import jdk.internal.misc.Unsafe;

/**
 * A field, or an array's element.
 *
 * <p>The compiler turns each access into a call of a method that ends in "Reference", "Integer" or "Floating", by the
 * types at the call. Integers of every width travel as {@code long}. The holder of a static field is null, and the
 * index of any field is 0. Subclasses supply the primitive operations for their own kind, and the rest box.
 */
public abstract class VarHandle {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** The variable's type. */
    final Class<?> type;

    /** The class of the object or array that holds it; null if it is static. */
    private final Class<?> holderType;

    /** The offset of the field or of the first element, or the address of a static field. */
    private final long offset;

    private final boolean isElement;

    /** Keeps a loaded class from being freed, since its static fields go with it. */
    Class<?> declaringClass;

    VarHandle(Class<?> type, Class<?> holderType, long offset) {
        this.type = type;
        this.holderType = holderType;
        this.offset = offset;
        isElement = holderType != null && holderType.isArray();
    }

    public static void fullFence() {
        Fences.full();
    }

    public static void acquireFence() {
        Fences.acquire();
    }

    public static void releaseFence() {
        Fences.release();
    }

    public static void loadLoadFence() {
        Fences.acquire();
    }

    public static void storeStoreFence() {
        Fences.storeStore();
    }

    public Class<?> varType() {
        return type;
    }

    public VarHandle withInvokeExactBehavior() {
        return this;
    }

    public VarHandle withInvokeBehavior() {
        return this;
    }

    /** @param holderType null for a static field, whose offset is its address */
    static VarHandle ofField(Class<?> holderType, long offset, Class<?> type) {
        return type.isPrimitive()
                ? new PrimitiveHandle(type, holderType, offset)
                : new ReferenceHandle(type, holderType, offset);
    }

    static VarHandle ofElements(Class<?> arrayType) {
        if (!arrayType.isArray()) {
            throw new IllegalArgumentException("not an array: " + arrayType);
        }
        return ofField(arrayType, UNSAFE.arrayBaseOffset(arrayType), arrayType.getComponentType());
    }

    /** Checks the coordinates, and gives the variable's offset in its holder. */
    @Inline
    long locate(Object holder, int index) {
        if (holderType != null && holder.getClass() != holderType) {
            holderType.cast(holder);
        }
        if (Build.LOADS_CLASSES && holderType == null) {
            Memory.keepAlive(declaringClass);
        }
        if (!isElement) {
            return offset;
        }
        int length = ObjectHeader.arrayLength(holder);
        if (index < 0 || index >= length) {
            throw new ArrayIndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
        }
        return offset + ((long) index << holderType.elementShift);
    }

    abstract Object getReference(Object holder, int index);

    abstract Object getVolatileReference(Object holder, int index);

    abstract void setReference(Object holder, int index, Object value);

    abstract void setVolatileReference(Object holder, int index, Object value);

    abstract Object compareAndExchangeReference(Object holder, int index, Object expected, Object value);

    abstract boolean compareAndSetReference(Object holder, int index, Object expected, Object value);

    abstract long getInteger(Object holder, int index);

    abstract long getVolatileInteger(Object holder, int index);

    abstract void setInteger(Object holder, int index, long value);

    abstract void setVolatileInteger(Object holder, int index, long value);

    abstract long compareAndExchangeInteger(Object holder, int index, long expected, long value);

    abstract double getFloating(Object holder, int index);

    abstract double getVolatileFloating(Object holder, int index);

    abstract void setFloating(Object holder, int index, double value);

    abstract void setVolatileFloating(Object holder, int index, double value);

    abstract double compareAndExchangeFloating(Object holder, int index, double expected, double value);

    @Inline
    final boolean compareAndSetInteger(Object holder, int index, long expected, long value) {
        return compareAndExchangeInteger(holder, index, expected, value) == expected;
    }

    final boolean compareAndSetFloating(Object holder, int index, double expected, double value) {
        double found = compareAndExchangeFloating(holder, index, expected, value);
        return Double.doubleToRawLongBits(found) == Double.doubleToRawLongBits(expected);
    }

    final Object getAndSetReference(Object holder, int index, Object value) {
        Object old;
        do {
            old = getVolatileReference(holder, index);
        } while (!compareAndSetReference(holder, index, old, value));
        return old;
    }

    final long getAndSetInteger(Object holder, int index, long value) {
        return update(holder, index, 0, value, 0);
    }

    final long getAndAddInteger(Object holder, int index, long addend) {
        return update(holder, index, -1, 0, addend);
    }

    final long getAndBitwiseAndInteger(Object holder, int index, long mask) {
        return update(holder, index, mask, 0, 0);
    }

    final long getAndBitwiseOrInteger(Object holder, int index, long mask) {
        return update(holder, index, ~mask, mask, 0);
    }

    final long getAndBitwiseXorInteger(Object holder, int index, long mask) {
        return update(holder, index, -1, mask, 0);
    }

    final double getAndSetFloating(Object holder, int index, double value) {
        double old;
        do {
            old = getVolatileFloating(holder, index);
        } while (!compareAndSetFloating(holder, index, old, value));
        return old;
    }

    final double getAndAddFloating(Object holder, int index, double addend) {
        double old;
        do {
            old = getVolatileFloating(holder, index);
        } while (!compareAndSetFloating(holder, index, old, old + addend));
        return old;
    }

    /** A call whose result is dropped or boxed has mixed types, and so comes here. */
    final Object getAndAddReference(Object holder, int index, Object addend) {
        return type == float.class || type == double.class
                ? PrimitiveHandle.box(type, getAndAddFloating(holder, index, ((Number) addend).doubleValue()))
                : PrimitiveHandle.box(type, getAndAddInteger(holder, index, PrimitiveHandle.integerOf(addend)));
    }

    /** Replaces the value {@code v} by {@code (v & kept ^ flipped) + addend}, and gives {@code v}. */
    @Inline
    private long update(Object holder, int index, long kept, long flipped, long addend) {
        long old;
        do {
            old = getVolatileInteger(holder, index);
        } while (!compareAndSetInteger(holder, index, old, (old & kept ^ flipped) + addend));
        return old;
    }
}
