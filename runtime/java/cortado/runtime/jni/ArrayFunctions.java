package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import cortado.runtime.Address;
import cortado.runtime.Chunks;
import cortado.runtime.NativeMemory;
import cortado.runtime.ObjectHeader;
import cortado.runtime.Pins;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.NativeBuffers;
import java.util.Arrays;

/** JNI's functions for arrays and direct buffers. An array knows its elements' size, so one function serves all types. */
final class ArrayFunctions {
    // The modes of a release, besides 0.
    private static final int COMMIT = 1;
    private static final int ABORT = 2;

    private ArrayFunctions() {}

    @JniFunction(171)
    static int getArrayLength(Object array) {
        return Array.getLength(array);
    }

    @JniFunction(172)
    static Object newObjectArray(int length, Class<?> type, Object element) {
        Object[] array = (Object[]) Array.newInstance(type, length);
        Arrays.fill(array, element);
        return array;
    }

    @JniFunction(173)
    static Object getObjectArrayElement(Object[] array, int index) {
        return array[index];
    }

    @JniFunction(174)
    static void setObjectArrayElement(Object[] array, int index, Object element) {
        array[index] = element;
    }

    @JniFunction(175)
    static Object newBooleanArray(int length) {
        return new boolean[length];
    }

    @JniFunction(176)
    static Object newByteArray(int length) {
        return new byte[length];
    }

    @JniFunction(177)
    static Object newCharArray(int length) {
        return new char[length];
    }

    @JniFunction(178)
    static Object newShortArray(int length) {
        return new short[length];
    }

    @JniFunction(179)
    static Object newIntArray(int length) {
        return new int[length];
    }

    @JniFunction(180)
    static Object newLongArray(int length) {
        return new long[length];
    }

    @JniFunction(181)
    static Object newFloatArray(int length) {
        return new float[length];
    }

    @JniFunction(182)
    static Object newDoubleArray(int length) {
        return new double[length];
    }

    /** Always a copy, as on the JVM, so that a release can discard changes. */
    @JniFunction({183, 184, 185, 186, 187, 188, 189, 190})
    static Address getArrayElements(Object array, Address isCopy) {
        int length = Array.getLength(array);
        Address copy = Jni.allocate((long) length << array.getClass().elementShift);
        getArrayRegion(array, 0, length, copy);
        Jni.tell(isCopy, true);
        return copy;
    }

    @JniFunction({191, 192, 193, 194, 195, 196, 197, 198})
    static void releaseArrayElements(Object array, Address copy, int mode) {
        if (mode != ABORT) {
            setArrayRegion(array, 0, Array.getLength(array), copy);
        }
        if (mode != COMMIT) {
            NativeMemory.free(copy);
        }
    }

    @JniFunction({199, 200, 201, 202, 203, 204, 205, 206})
    static void getArrayRegion(Object array, int start, int count, Address to) {
        long offset = offsetOfRegion(array, start, count);
        Chunks.copy(array, offset, null, to.toLong(), (long) count << array.getClass().elementShift);
    }

    @JniFunction({207, 208, 209, 210, 211, 212, 213, 214})
    static void setArrayRegion(Object array, int start, int count, Address from) {
        long offset = offsetOfRegion(array, start, count);
        Chunks.copy(null, from.toLong(), array, offset, (long) count << array.getClass().elementShift);
    }

    /** Pins it. Collections go on, and so C may block or call Java before the release. */
    @JniFunction(222)
    static Address getPrimitiveArrayCritical(Object array, Address isCopy) {
        requirePrimitives(array);
        Jni.tell(isCopy, false);
        return Pins.add(Jni.allocate(Pins.BYTES), array);
    }

    @JniFunction(223)
    static void releasePrimitiveArrayCritical(Object array, Address elements, int mode) {
        Address pin = Pins.find(array);
        if (!pin.isZero()) {
            Pins.remove(pin);
            NativeMemory.free(pin);
        }
    }

    @JniFunction(229)
    static Object newDirectByteBuffer(Address memory, long capacity) {
        if (capacity < 0 || capacity > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("a buffer cannot have the capacity " + capacity);
        }
        return NativeBuffers.wrap(memory.toLong(), (int) capacity);
    }

    @JniFunction(230)
    static Address getDirectBufferAddress(Object object) {
        return Address.of(object instanceof Buffer buffer && buffer.isDirect() ? NativeBuffers.addressOf(buffer) : 0);
    }

    @JniFunction(231)
    static long getDirectBufferCapacity(Object object) {
        return object instanceof Buffer buffer && buffer.isDirect() ? buffer.capacity() : -1;
    }

    private static long offsetOfRegion(Object array, int start, int count) {
        requirePrimitives(array);
        int length = ObjectHeader.arrayLength(array);
        if (start < 0 || count < 0 || start > length - count) {
            throw new ArrayIndexOutOfBoundsException(
                    "Array region " + start + ".." + ((long) start + count) + " out of bounds for length " + length);
        }
        return array.getClass().elementsOffset + ((long) start << array.getClass().elementShift);
    }

    private static void requirePrimitives(Object array) {
        if (!array.getClass().isArray() || array instanceof Object[]) {
            throw new IllegalArgumentException(array.getClass().getName() + " is not an array of primitives");
        }
    }
}
