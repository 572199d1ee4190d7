package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import jdk.internal.misc.Unsafe;

/**
 * JNI's access to fields. Each function also serves static fields, where C passes a class for the object, and
 * volatile ones.
 */
final class FieldFunctions {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private FieldFunctions() {}

    @JniFunction({95, 145})
    static Object getObjectField(Object object, Member field) {
        return UNSAFE.getReferenceVolatile(field.base(object), field.offset);
    }

    @JniFunction({104, 154})
    static void setObjectField(Object object, Member field, Object value) {
        UNSAFE.putReferenceVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({96, 146})
    static boolean getBooleanField(Object object, Member field) {
        return UNSAFE.getBooleanVolatile(field.base(object), field.offset);
    }

    @JniFunction({105, 155})
    static void setBooleanField(Object object, Member field, boolean value) {
        UNSAFE.putBooleanVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({97, 147})
    static byte getByteField(Object object, Member field) {
        return UNSAFE.getByteVolatile(field.base(object), field.offset);
    }

    @JniFunction({106, 156})
    static void setByteField(Object object, Member field, byte value) {
        UNSAFE.putByteVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({98, 148})
    static char getCharField(Object object, Member field) {
        return UNSAFE.getCharVolatile(field.base(object), field.offset);
    }

    @JniFunction({107, 157})
    static void setCharField(Object object, Member field, char value) {
        UNSAFE.putCharVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({99, 149})
    static short getShortField(Object object, Member field) {
        return UNSAFE.getShortVolatile(field.base(object), field.offset);
    }

    @JniFunction({108, 158})
    static void setShortField(Object object, Member field, short value) {
        UNSAFE.putShortVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({100, 150})
    static int getIntField(Object object, Member field) {
        return UNSAFE.getIntVolatile(field.base(object), field.offset);
    }

    @JniFunction({109, 159})
    static void setIntField(Object object, Member field, int value) {
        UNSAFE.putIntVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({101, 151})
    static long getLongField(Object object, Member field) {
        return UNSAFE.getLongVolatile(field.base(object), field.offset);
    }

    @JniFunction({110, 160})
    static void setLongField(Object object, Member field, long value) {
        UNSAFE.putLongVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({102, 152})
    static float getFloatField(Object object, Member field) {
        return UNSAFE.getFloatVolatile(field.base(object), field.offset);
    }

    @JniFunction({111, 161})
    static void setFloatField(Object object, Member field, float value) {
        UNSAFE.putFloatVolatile(field.base(object), field.offset, value);
    }

    @JniFunction({103, 153})
    static double getDoubleField(Object object, Member field) {
        return UNSAFE.getDoubleVolatile(field.base(object), field.offset);
    }

    @JniFunction({112, 162})
    static void setDoubleField(Object object, Member field, double value) {
        UNSAFE.putDoubleVolatile(field.base(object), field.offset, value);
    }
}
