package jdk.internal.misc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import cortado.annotation.Fold;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Replace;
import cortado.annotation.Subject;
import cortado.runtime.Address;
import cortado.runtime.Atomics;
import cortado.runtime.Chunks;
import cortado.runtime.Classes;
import cortado.runtime.Fences;
import cortado.runtime.NativeMemory;
import cortado.runtime.ObjectMemory;
import cortado.runtime.Parker;
import cortado.runtime.Platform;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Members;

@Patch
final class UnsafePatch {
    @Replace
    private static void registerNatives() {}

    @Replace
    @Fold
    @Reflects(Subject.FIELDS)
    public long objectFieldOffset(Class<?> holder, String name) {
        return Members.offsetOf(holder, name);
    }

    @Replace
    private long objectFieldOffset0(Field field) {
        return Members.offsetOf(field);
    }

    @Replace
    private long staticFieldOffset0(Field field) {
        return Members.offsetOf(field);
    }

    @Replace
    private Object staticFieldBase0(Field field) {
        return null;
    }

    @Replace
    @Reflects(Subject.INSTANCES)
    public Object allocateInstance(Class<?> type) throws InstantiationException {
        return Classes.allocate(type);
    }

    @Replace
    @Fold
    @Reflects(Subject.INITIALIZATION)
    public void ensureClassInitialized(Class<?> type) {
        Classes.initialize(type);
    }

    /** Callers only use it to skip {@link #ensureClassInitialized}. */
    @Replace
    private boolean shouldBeInitialized0(Class<?> type) {
        return true;
    }

    @Replace
    private int arrayBaseOffset0(Class<?> arrayClass) {
        return arrayClass.elementsOffset;
    }

    @Replace
    private int arrayIndexScale0(Class<?> arrayClass) {
        return 1 << arrayClass.elementShift;
    }

    /** String concatenation asks for bytes, which must not bring in reflection. */
    @Replace
    public Object allocateUninitializedArray(Class<?> component, int length) {
        return component == byte.class ? new byte[length] : Array.newInstance(component, length);
    }

    @Replace
    public void loadFence() {
        Fences.acquire();
    }

    @Replace
    public void storeFence() {
        Fences.release();
    }

    @Replace
    public void fullFence() {
        Fences.full();
    }

    @Replace
    public void park(boolean absolute, long time) {
        if (absolute) {
            Parker.park(MILLISECONDS.toNanos(Math.max(time, 0) - System.currentTimeMillis()), true);
        } else {
            Parker.park(time == 0 ? Long.MAX_VALUE : time, time != 0);
        }
    }

    @Replace
    public void unpark(Object thread) {
        Parker parker = thread == null ? null : ((ThreadPatch) thread).parker;
        if (parker != null) {
            parker.unpark();
        }
    }

    @Replace
    public void throwException(Throwable exception) throws Throwable {
        throw exception;
    }

    @Replace
    public int pageSize() {
        return Platform.pageSize();
    }

    @Replace
    private long allocateMemory0(long bytes) {
        return NativeMemory.allocate(Address.of(bytes)).toLong();
    }

    @Replace
    private long reallocateMemory0(long address, long bytes) {
        long moved = allocateMemory0(bytes);
        if (moved != 0) {
            Chunks.copy(null, address, null, moved, Math.min(bytes, NativeMemory.sizeOf(Address.of(address)).toLong()));
            freeMemory0(address);
        }
        return moved;
    }

    @Replace
    private void freeMemory0(long address) {
        NativeMemory.free(Address.of(address));
    }

    @Replace
    private void copyMemory0(Object source, long from, Object target, long to, long bytes) {
        Chunks.copy(source, from, target, to, bytes);
    }

    @Replace
    private void copySwapMemory0(Object source, long from, Object target, long to, long bytes, long elementBytes) {
        Chunks.copy(source, from, target, to, bytes);
        for (long element = to; element < to + bytes; element += elementBytes) {
            for (long low = element, high = element + elementBytes - 1; low < high; low++, high--) {
                byte first = getByte(target, low);
                putByte(target, low, getByte(target, high));
                putByte(target, high, first);
            }
        }
    }

    @Replace
    private void setMemory0(Object object, long offset, long bytes, byte value) {
        for (long i = 0; i < bytes; i++) {
            putByte(object, offset + i, value);
        }
    }

    @Replace
    public boolean getBoolean(Object object, long offset) {
        return ObjectMemory.loadByte(object, offset) != 0;
    }

    @Replace
    public void putBoolean(Object object, long offset, boolean value) {
        ObjectMemory.storeByte(object, offset, (byte) (value ? 1 : 0));
    }

    @Replace
    public byte getByte(Object object, long offset) {
        return ObjectMemory.loadByte(object, offset);
    }

    @Replace
    public void putByte(Object object, long offset, byte value) {
        ObjectMemory.storeByte(object, offset, value);
    }

    @Replace
    public short getShort(Object object, long offset) {
        return (short) ObjectMemory.loadChar(object, offset);
    }

    @Replace
    public void putShort(Object object, long offset, short value) {
        ObjectMemory.storeChar(object, offset, (char) value);
    }

    @Replace
    public char getChar(Object object, long offset) {
        return ObjectMemory.loadChar(object, offset);
    }

    @Replace
    public void putChar(Object object, long offset, char value) {
        ObjectMemory.storeChar(object, offset, value);
    }

    @Replace
    public int getInt(Object object, long offset) {
        return ObjectMemory.loadInt(object, offset);
    }

    @Replace
    public void putInt(Object object, long offset, int value) {
        ObjectMemory.storeInt(object, offset, value);
    }

    @Replace
    public long getLong(Object object, long offset) {
        return ObjectMemory.loadLong(object, offset);
    }

    @Replace
    public void putLong(Object object, long offset, long value) {
        ObjectMemory.storeLong(object, offset, value);
    }

    @Replace
    public float getFloat(Object object, long offset) {
        return Float.intBitsToFloat(ObjectMemory.loadInt(object, offset));
    }

    @Replace
    public void putFloat(Object object, long offset, float value) {
        ObjectMemory.storeInt(object, offset, Float.floatToRawIntBits(value));
    }

    @Replace
    public double getDouble(Object object, long offset) {
        return Double.longBitsToDouble(ObjectMemory.loadLong(object, offset));
    }

    @Replace
    public void putDouble(Object object, long offset, double value) {
        ObjectMemory.storeLong(object, offset, Double.doubleToRawLongBits(value));
    }

    @Replace
    public Object getReference(Object object, long offset) {
        return ObjectMemory.loadReference(object, offset);
    }

    @Replace
    public void putReference(Object object, long offset, Object value) {
        Atomics.storeReference(object, offset, value);
    }

    @Replace
    public boolean getBooleanVolatile(Object object, long offset) {
        return getByteVolatile(object, offset) != 0;
    }

    @Replace
    public void putBooleanVolatile(Object object, long offset, boolean value) {
        putByteVolatile(object, offset, (byte) (value ? 1 : 0));
    }

    @Replace
    public byte getByteVolatile(Object object, long offset) {
        byte value = getByte(object, offset);
        Fences.acquire();
        return value;
    }

    @Replace
    public void putByteVolatile(Object object, long offset, byte value) {
        Fences.release();
        putByte(object, offset, value);
        Fences.full();
    }

    @Replace
    public short getShortVolatile(Object object, long offset) {
        short value = getShort(object, offset);
        Fences.acquire();
        return value;
    }

    @Replace
    public void putShortVolatile(Object object, long offset, short value) {
        Fences.release();
        putShort(object, offset, value);
        Fences.full();
    }

    @Replace
    public char getCharVolatile(Object object, long offset) {
        return (char) getShortVolatile(object, offset);
    }

    @Replace
    public void putCharVolatile(Object object, long offset, char value) {
        putShortVolatile(object, offset, (short) value);
    }

    @Replace
    public int getIntVolatile(Object object, long offset) {
        int value = getInt(object, offset);
        Fences.acquire();
        return value;
    }

    @Replace
    public void putIntVolatile(Object object, long offset, int value) {
        Fences.release();
        putInt(object, offset, value);
        Fences.full();
    }

    @Replace
    public long getLongVolatile(Object object, long offset) {
        long value = Atomics.loadLong(object, offset);
        Fences.acquire();
        return value;
    }

    @Replace
    public void putLongVolatile(Object object, long offset, long value) {
        Fences.release();
        Atomics.storeLong(object, offset, value);
        Fences.full();
    }

    @Replace
    public float getFloatVolatile(Object object, long offset) {
        return Float.intBitsToFloat(getIntVolatile(object, offset));
    }

    @Replace
    public void putFloatVolatile(Object object, long offset, float value) {
        putIntVolatile(object, offset, Float.floatToRawIntBits(value));
    }

    @Replace
    public double getDoubleVolatile(Object object, long offset) {
        return Double.longBitsToDouble(getLongVolatile(object, offset));
    }

    @Replace
    public void putDoubleVolatile(Object object, long offset, double value) {
        putLongVolatile(object, offset, Double.doubleToRawLongBits(value));
    }

    @Replace
    public Object getReferenceVolatile(Object object, long offset) {
        Object value = getReference(object, offset);
        Fences.acquire();
        return value;
    }

    @Replace
    public void putReferenceVolatile(Object object, long offset, Object value) {
        Fences.release();
        putReference(object, offset, value);
        Fences.full();
    }

    @Replace
    public int compareAndExchangeInt(Object object, long offset, int expected, int value) {
        return Atomics.exchangeInt(object, offset, expected, value);
    }

    @Replace
    public boolean compareAndSetInt(Object object, long offset, int expected, int value) {
        return Atomics.exchangeInt(object, offset, expected, value) == expected;
    }

    @Replace
    public long compareAndExchangeLong(Object object, long offset, long expected, long value) {
        return Atomics.exchangeLong(object, offset, expected, value);
    }

    @Replace
    public boolean compareAndSetLong(Object object, long offset, long expected, long value) {
        return Atomics.exchangeLong(object, offset, expected, value) == expected;
    }

    @Replace
    public Object compareAndExchangeReference(Object object, long offset, Object expected, Object value) {
        return Atomics.exchangeReference(object, offset, expected, value);
    }

    @Replace
    public boolean compareAndSetReference(Object object, long offset, Object expected, Object value) {
        return Atomics.exchangeReference(object, offset, expected, value) == expected;
    }
}
