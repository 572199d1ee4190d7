package java.lang.reflect;

import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Allocator;
import cortado.runtime.ObjectHeader;

@Patch
final class ArrayPatch {
    private static final String MISMATCH = "argument type mismatch";

    @Replace
    private static Object newArray(Class<?> component, int length) {
        Class<?> type = arrayOf(component);
        if (length < 0) {
            throw new NegativeArraySizeException(Integer.toString(length));
        }
        return Allocator.newArray(type, length);
    }

    @Replace
    @Needs("nested-arrays")
    private static Object multiNewArray(Class<?> component, int[] lengths) {
        if (lengths.length == 0) {
            throw new IllegalArgumentException("Empty dimensions array.");
        }
        Class<?> type = component;
        for (int i = 0; i < lengths.length; i++) {
            type = arrayOf(type);
        }
        return Allocator.newArrays(type, lengths);
    }

    @Replace
    public static int getLength(Object array) {
        if (!array.getClass().isArray()) {
            throw new IllegalArgumentException("Argument is not an array");
        }
        return ObjectHeader.arrayLength(array);
    }

    @Replace
    public static Object get(Object array, int index) {
        return Boxes.load(array, offsetOf(array, index), array.getClass().getComponentType());
    }

    @Replace
    public static void set(Object array, int index, Object value) {
        if (!Boxes.store(array, offsetOf(array, index), array.getClass().getComponentType(), value)) {
            throw new IllegalArgumentException(array instanceof Object[] ? "array element type mismatch" : MISMATCH);
        }
    }

    @Replace
    public static boolean getBoolean(Object array, int index) {
        return (Boolean) getAs(array, index, boolean.class);
    }

    @Replace
    public static void setBoolean(Object array, int index, boolean value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static byte getByte(Object array, int index) {
        return (Byte) getAs(array, index, byte.class);
    }

    @Replace
    public static void setByte(Object array, int index, byte value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static char getChar(Object array, int index) {
        return (Character) getAs(array, index, char.class);
    }

    @Replace
    public static void setChar(Object array, int index, char value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static short getShort(Object array, int index) {
        return (Short) getAs(array, index, short.class);
    }

    @Replace
    public static void setShort(Object array, int index, short value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static int getInt(Object array, int index) {
        return (Integer) getAs(array, index, int.class);
    }

    @Replace
    public static void setInt(Object array, int index, int value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static long getLong(Object array, int index) {
        return (Long) getAs(array, index, long.class);
    }

    @Replace
    public static void setLong(Object array, int index, long value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static float getFloat(Object array, int index) {
        return (Float) getAs(array, index, float.class);
    }

    @Replace
    public static void setFloat(Object array, int index, float value) {
        set(primitives(array), index, value);
    }

    @Replace
    public static double getDouble(Object array, int index) {
        return (Double) getAs(array, index, double.class);
    }

    @Replace
    public static void setDouble(Object array, int index, double value) {
        set(primitives(array), index, value);
    }

    private static Object getAs(Object array, int index, Class<?> type) {
        Object value = Boxes.widen(get(primitives(array), index), type);
        if (value == null) {
            throw new IllegalArgumentException(MISMATCH);
        }
        return value;
    }

    private static Object primitives(Object array) {
        if (array instanceof Object[]) {
            throw new IllegalArgumentException("Argument is not an array of primitive type");
        }
        return array;
    }

    private static long offsetOf(Object array, int index) {
        if (index >= getLength(array) || index < 0) {
            throw new ArrayIndexOutOfBoundsException();
        }
        return array.getClass().baseBytes + ((long) index << array.getClass().elementShift);
    }

    private static Class<?> arrayOf(Class<?> component) {
        if (component == void.class) {
            throw new IllegalArgumentException();
        }
        return component.arrayType();
    }
}
