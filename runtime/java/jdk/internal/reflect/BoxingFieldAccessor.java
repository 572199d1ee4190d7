package jdk.internal.reflect;

import cortado.runtime.Classes;
import java.lang.reflect.Boxes;
import java.lang.reflect.Field;
import java.lang.reflect.Members;
import java.lang.reflect.Modifier;

/** Reads and writes a field of any type. Every value passes through a box. */
final class BoxingFieldAccessor implements FieldAccessor {
    private final Field field;
    private final long offset;
    private final boolean isStatic;
    private final boolean isReadOnly;

    BoxingFieldAccessor(Field field, boolean mayChangeFinal) {
        this.field = field;
        offset = Members.offsetOf(field);
        isStatic = Modifier.isStatic(field.getModifiers());
        isReadOnly = Modifier.isFinal(field.getModifiers())
                && (!mayChangeFinal || isStatic || field.getDeclaringClass().isRecord());
        if (isStatic) {
            Classes.initialize(field.getDeclaringClass());
        }
    }

    @Override
    public Object get(Object object) {
        return Boxes.load(base(object), offset, field.getType());
    }

    @Override
    public void set(Object object, Object value) throws IllegalAccessException {
        Object base = base(object);
        if (isReadOnly) {
            throw new IllegalAccessException(cannotSet(value));
        }
        if (!Boxes.store(base, offset, field.getType(), value)) {
            throw new IllegalArgumentException(cannotSet(value));
        }
    }

    @Override
    public boolean getBoolean(Object object) {
        return (Boolean) getAs(object, boolean.class);
    }

    @Override
    public void setBoolean(Object object, boolean value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public byte getByte(Object object) {
        return (Byte) getAs(object, byte.class);
    }

    @Override
    public void setByte(Object object, byte value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public char getChar(Object object) {
        return (Character) getAs(object, char.class);
    }

    @Override
    public void setChar(Object object, char value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public short getShort(Object object) {
        return (Short) getAs(object, short.class);
    }

    @Override
    public void setShort(Object object, short value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public int getInt(Object object) {
        return (Integer) getAs(object, int.class);
    }

    @Override
    public void setInt(Object object, int value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public long getLong(Object object) {
        return (Long) getAs(object, long.class);
    }

    @Override
    public void setLong(Object object, long value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public float getFloat(Object object) {
        return (Float) getAs(object, float.class);
    }

    @Override
    public void setFloat(Object object, float value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    @Override
    public double getDouble(Object object) {
        return (Double) getAs(object, double.class);
    }

    @Override
    public void setDouble(Object object, double value) throws IllegalAccessException {
        setPrimitive(object, value);
    }

    private Object getAs(Object object, Class<?> type) {
        Object value = field.getType().isPrimitive() ? Boxes.widen(get(object), type) : null;
        if (value == null) {
            throw new IllegalArgumentException("Attempt to get " + field.getType().getName() + " field \"" + name()
                    + "\" with illegal data type conversion to " + type);
        }
        return value;
    }

    private void setPrimitive(Object object, Object box) throws IllegalAccessException {
        if (!field.getType().isPrimitive()) {
            throw new IllegalArgumentException(cannotSet(box));
        }
        set(object, box);
    }

    private Object base(Object object) {
        if (!isStatic && !field.getDeclaringClass().isAssignableFrom(object.getClass())) {
            throw new IllegalArgumentException(cannotSet(object));
        }
        return isStatic ? null : object;
    }

    private String cannotSet(Object value) {
        String modifiers = (isStatic ? "static " : "") + (Modifier.isFinal(field.getModifiers()) ? "final " : "");
        return "Can not set " + modifiers + field.getType().getName() + " field " + name() + " to "
                + (value == null ? "null value" : value.getClass().getName());
    }

    private String name() {
        return field.getDeclaringClass().getName() + "." + field.getName();
    }
}
