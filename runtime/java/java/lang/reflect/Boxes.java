package java.lang.reflect;

import jdk.internal.misc.Unsafe;

/** Values of any type as objects. */
public final class Boxes {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private Boxes() {}

    /** The box of the value as a primitive type; null unless that is its own type or a wider one (JLS 5.1.2). */
    public static Object widen(Object box, Class<?> type) {
        if (box instanceof Boolean || type == boolean.class) {
            return box instanceof Boolean && type == boolean.class ? box : null;
        }
        if (type == char.class) {
            return box instanceof Character ? box : null;
        }
        Number number = box instanceof Character unit ? (Number) (int) unit : box instanceof Number own ? own : null;
        int from = number instanceof Byte ? 0 : number instanceof Short ? 1 : number instanceof Integer ? 2
                : number instanceof Long ? 3 : number instanceof Float ? 4 : number instanceof Double ? 5 : 6;
        int to = type == byte.class ? 0 : type == short.class ? 1 : type == int.class ? 2
                : type == long.class ? 3 : type == float.class ? 4 : 5;
        return from > to ? null : from == to ? number : cast(number, type);
    }

    /** The box of a number after a cast to a primitive type. For {@code boolean}, its lowest bit counts. */
    public static Object cast(Number number, Class<?> type) {
        if (type == boolean.class) {
            return (number.intValue() & 1) != 0;
        } else if (type == char.class) {
            return (char) number.intValue();
        } else if (type == byte.class) {
            return number.byteValue();
        } else if (type == short.class) {
            return number.shortValue();
        } else if (type == int.class) {
            return number.intValue();
        } else if (type == long.class) {
            return number.longValue();
        } else if (type == float.class) {
            return number.floatValue();
        }
        return number.doubleValue();
    }

    /** Reads a variable at an offset in an object, as a volatile one. */
    public static Object load(Object base, long offset, Class<?> type) {
        if (!type.isPrimitive()) {
            return UNSAFE.getReferenceVolatile(base, offset);
        } else if (type == double.class) {
            return UNSAFE.getDoubleVolatile(base, offset);
        } else if (type == float.class) {
            return UNSAFE.getFloatVolatile(base, offset);
        } else if (type == long.class) {
            return UNSAFE.getLongVolatile(base, offset);
        } else if (type == int.class) {
            return UNSAFE.getIntVolatile(base, offset);
        }
        boolean isByte = type == byte.class || type == boolean.class;
        return cast((int) (isByte ? UNSAFE.getByteVolatile(base, offset) : UNSAFE.getShortVolatile(base, offset)), type);
    }

    /** Writes a variable as a volatile one, unless the value does not fit its type. Tells whether it did. */
    public static boolean store(Object base, long offset, Class<?> type, Object value) {
        if (!type.isPrimitive()) {
            boolean fits = value == null || type.isInstance(value);
            if (fits) {
                UNSAFE.putReferenceVolatile(base, offset, value);
            }
            return fits;
        }
        Object box = widen(value, type);
        if (box instanceof Boolean flag) {
            UNSAFE.putBooleanVolatile(base, offset, flag);
        } else if (box instanceof Character unit) {
            UNSAFE.putCharVolatile(base, offset, unit);
        } else if (box instanceof Byte number) {
            UNSAFE.putByteVolatile(base, offset, number);
        } else if (box instanceof Short number) {
            UNSAFE.putShortVolatile(base, offset, number);
        } else if (box instanceof Integer number) {
            UNSAFE.putIntVolatile(base, offset, number);
        } else if (box instanceof Long number) {
            UNSAFE.putLongVolatile(base, offset, number);
        } else if (box instanceof Float number) {
            UNSAFE.putFloatVolatile(base, offset, number);
        } else if (box instanceof Double number) {
            UNSAFE.putDoubleVolatile(base, offset, number);
        }
        return box != null;
    }
}
