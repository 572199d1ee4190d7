package java.lang.invoke;

import cortado.annotation.Inline;

/** A handle on a variable of a primitive type. Four operations move its bits, and the rest convert. */
class PrimitiveHandle extends VarHandle {
    /** The variable's size. */
    final int bytes;

    PrimitiveHandle(Class<?> type, Class<?> holderType, long offset) {
        super(type, holderType, offset);
        boolean narrow = type == short.class || type == char.class;
        boolean wide = type == long.class || type == double.class;
        bytes = wide ? Long.BYTES : narrow ? Short.BYTES : type == int.class || type == float.class ? Integer.BYTES : 1;
    }

    /** The value of an integer's, a character's or a boolean's box. */
    static long integerOf(Object box) {
        return box instanceof Boolean flag ? (flag ? 1 : 0) : box instanceof Character unit ? unit : ((Number) box).longValue();
    }

    /** Boxes for a variable of this type, which may be the box's own. Any other takes an Integer if that will do. */
    static Object box(Class<?> type, long value) {
        if (type == boolean.class || type == Boolean.class) {
            return value != 0;
        } else if (type == char.class || type == Character.class) {
            return (char) value;
        } else if (type == byte.class || type == Byte.class) {
            return (byte) value;
        } else if (type == short.class || type == Short.class) {
            return (short) value;
        } else if (type == long.class || type == Long.class || value != (int) value) {
            return value;
        }
        return (int) value;
    }

    static Object box(Class<?> type, double value) {
        return type == float.class || type == Float.class ? (Object) (float) value : (Object) value;
    }

    /** The object that {@link #locate} gives offsets in. */
    Object baseOf(Object holder) {
        return holder;
    }

    @Inline
    long load(Object holder, int index, boolean ordered) {
        long offset = locate(holder, index);
        Object base = baseOf(holder);
        return switch (bytes) {
            case Long.BYTES -> ordered ? UNSAFE.getLongVolatile(base, offset) : UNSAFE.getLong(base, offset);
            case Integer.BYTES -> ordered ? UNSAFE.getIntVolatile(base, offset) : UNSAFE.getInt(base, offset);
            case Short.BYTES -> UNSAFE.getShortVolatile(base, offset);
            default -> UNSAFE.getByteVolatile(base, offset);
        };
    }

    @Inline
    void store(Object holder, int index, long bits) {
        long offset = locate(holder, index);
        Object base = baseOf(holder);
        switch (bytes) {
            case Long.BYTES -> UNSAFE.putLong(base, offset, bits);
            case Integer.BYTES -> UNSAFE.putInt(base, offset, (int) bits);
            case Short.BYTES -> UNSAFE.putShort(base, offset, (short) bits);
            default -> UNSAFE.putByte(base, offset, (byte) bits);
        }
    }

    @Inline
    void storeVolatile(Object holder, int index, long bits) {
        long offset = locate(holder, index);
        Object base = baseOf(holder);
        switch (bytes) {
            case Long.BYTES -> UNSAFE.putLongVolatile(base, offset, bits);
            case Integer.BYTES -> UNSAFE.putIntVolatile(base, offset, (int) bits);
            case Short.BYTES -> UNSAFE.putShortVolatile(base, offset, (short) bits);
            default -> UNSAFE.putByteVolatile(base, offset, (byte) bits);
        }
    }

    @Inline
    long exchange(Object holder, int index, long expected, long bits) {
        long offset = locate(holder, index);
        Object base = baseOf(holder);
        return switch (bytes) {
            case Long.BYTES -> UNSAFE.compareAndExchangeLong(base, offset, expected, bits);
            case Integer.BYTES -> UNSAFE.compareAndExchangeInt(base, offset, (int) expected, (int) bits);
            case Short.BYTES -> UNSAFE.compareAndExchangeShort(base, offset, (short) expected, (short) bits);
            default -> UNSAFE.compareAndExchangeByte(base, offset, (byte) expected, (byte) bits);
        };
    }

    @Inline
    @Override
    final long getInteger(Object holder, int index) {
        return toInteger(load(holder, index, false));
    }

    @Inline
    @Override
    final long getVolatileInteger(Object holder, int index) {
        return toInteger(load(holder, index, true));
    }

    @Inline
    @Override
    final void setInteger(Object holder, int index, long value) {
        store(holder, index, bitsOf(value));
    }

    @Inline
    @Override
    final void setVolatileInteger(Object holder, int index, long value) {
        storeVolatile(holder, index, bitsOf(value));
    }

    @Inline
    @Override
    final long compareAndExchangeInteger(Object holder, int index, long expected, long value) {
        return toInteger(exchange(holder, index, bitsOf(expected), bitsOf(value)));
    }

    @Override
    final double getFloating(Object holder, int index) {
        return toFloating(load(holder, index, false));
    }

    @Override
    final double getVolatileFloating(Object holder, int index) {
        return toFloating(load(holder, index, true));
    }

    @Override
    final void setFloating(Object holder, int index, double value) {
        store(holder, index, bitsOf(value));
    }

    @Override
    final void setVolatileFloating(Object holder, int index, double value) {
        storeVolatile(holder, index, bitsOf(value));
    }

    @Override
    final double compareAndExchangeFloating(Object holder, int index, double expected, double value) {
        return toFloating(exchange(holder, index, bitsOf(expected), bitsOf(value)));
    }

    @Override
    final Object getReference(Object holder, int index) {
        return toBox(load(holder, index, false));
    }

    @Override
    final Object getVolatileReference(Object holder, int index) {
        return toBox(load(holder, index, true));
    }

    @Override
    final void setReference(Object holder, int index, Object value) {
        store(holder, index, bitsOf(value));
    }

    @Override
    final void setVolatileReference(Object holder, int index, Object value) {
        storeVolatile(holder, index, bitsOf(value));
    }

    @Override
    final Object compareAndExchangeReference(Object holder, int index, Object expected, Object value) {
        return toBox(exchange(holder, index, bitsOf(expected), bitsOf(value)));
    }

    @Override
    final boolean compareAndSetReference(Object holder, int index, Object expected, Object value) {
        return toBox(bitsOf(expected)).equals(compareAndExchangeReference(holder, index, expected, value));
    }

    @Inline
    private boolean isFloating() {
        return type == float.class || type == double.class;
    }

    @Inline
    private long toInteger(long bits) {
        if (isFloating()) {
            throw new WrongMethodTypeException("cannot convert " + type + " to an integer");
        }
        return type == char.class ? (char) bits : bits;
    }

    private double toFloating(long bits) {
        if (type == float.class) {
            return Float.intBitsToFloat((int) bits);
        }
        return type == double.class ? Double.longBitsToDouble(bits) : toInteger(bits);
    }

    private Object toBox(long bits) {
        return isFloating() ? box(type, toFloating(bits)) : box(type, toInteger(bits));
    }

    @Inline
    private long bitsOf(long value) {
        return isFloating() ? bitsOf((double) value) : value;
    }

    private long bitsOf(double value) {
        if (!isFloating()) {
            throw new WrongMethodTypeException("cannot convert a floating-point value to " + type);
        }
        return type == float.class ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }

    private long bitsOf(Object box) {
        return box instanceof Float || box instanceof Double ? bitsOf(((Number) box).doubleValue()) : bitsOf(integerOf(box));
    }
}
