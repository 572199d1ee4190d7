package java.lang.invoke;

import cortado.annotation.Inline;

/** A handle on a variable that holds a reference. */
final class ReferenceHandle extends VarHandle {
    private final boolean isElement;

    ReferenceHandle(Class<?> type, Class<?> holderType, long offset) {
        super(type, holderType, offset);
        isElement = holderType != null && holderType.isArray();
    }

    @Inline
    @Override
    Object getReference(Object holder, int index) {
        return UNSAFE.getReference(holder, locate(holder, index));
    }

    @Inline
    @Override
    Object getVolatileReference(Object holder, int index) {
        return UNSAFE.getReferenceVolatile(holder, locate(holder, index));
    }

    @Inline
    @Override
    void setReference(Object holder, int index, Object value) {
        UNSAFE.putReference(holder, locate(holder, index), checked(holder, value));
    }

    @Inline
    @Override
    void setVolatileReference(Object holder, int index, Object value) {
        UNSAFE.putReferenceVolatile(holder, locate(holder, index), checked(holder, value));
    }

    @Inline
    @Override
    Object compareAndExchangeReference(Object holder, int index, Object expected, Object value) {
        return UNSAFE.compareAndExchangeReference(holder, locate(holder, index), expected, checked(holder, value));
    }

    @Inline
    @Override
    boolean compareAndSetReference(Object holder, int index, Object expected, Object value) {
        return compareAndExchangeReference(holder, index, expected, value) == expected;
    }

    @Override
    long getInteger(Object holder, int index) {
        return PrimitiveHandle.integerOf(getReference(holder, index));
    }

    @Override
    long getVolatileInteger(Object holder, int index) {
        return PrimitiveHandle.integerOf(getVolatileReference(holder, index));
    }

    @Override
    void setInteger(Object holder, int index, long value) {
        setReference(holder, index, PrimitiveHandle.box(type, value));
    }

    @Override
    void setVolatileInteger(Object holder, int index, long value) {
        setVolatileReference(holder, index, PrimitiveHandle.box(type, value));
    }

    @Override
    long compareAndExchangeInteger(Object holder, int index, long expected, long value) {
        Object old = PrimitiveHandle.box(type, expected);
        return PrimitiveHandle.integerOf(compareAndExchangeReference(holder, index, old, PrimitiveHandle.box(type, value)));
    }

    @Override
    double getFloating(Object holder, int index) {
        return ((Number) getReference(holder, index)).doubleValue();
    }

    @Override
    double getVolatileFloating(Object holder, int index) {
        return ((Number) getVolatileReference(holder, index)).doubleValue();
    }

    @Override
    void setFloating(Object holder, int index, double value) {
        setReference(holder, index, PrimitiveHandle.box(type, value));
    }

    @Override
    void setVolatileFloating(Object holder, int index, double value) {
        setVolatileReference(holder, index, PrimitiveHandle.box(type, value));
    }

    /** A new box is never the one that the variable holds. */
    @Override
    double compareAndExchangeFloating(Object holder, int index, double expected, double value) {
        throw new WrongMethodTypeException("cannot compare a reference with a " + double.class);
    }

    @Inline
    private Object checked(Object holder, Object value) {
        if (isElement && value != null && !holder.getClass().getComponentType().isInstance(type.cast(value))) {
            throw new ArrayStoreException(value.getClass().getName());
        }
        return type == Object.class ? value : type.cast(value);
    }
}
