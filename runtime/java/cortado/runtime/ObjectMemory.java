package cortado.runtime;

/**
 * Unchecked access to the bytes of an object, which stays right when the object moves.
 *
 * <p>An offset comes from {@link Build#fieldOffset} or {@link Class#elementsOffset}, and is aligned
 * to the size of the access. With a null object it is an absolute address. No other access moves
 * across one of these.
 */
public final class ObjectMemory {
    private ObjectMemory() {}

    public static native byte loadByte(Object object, long offset);

    public static native char loadChar(Object object, long offset);

    public static native int loadInt(Object object, long offset);

    public static native long loadLong(Object object, long offset);

    public static native Object loadReference(Object object, long offset);

    public static native void storeByte(Object object, long offset, byte value);

    public static native void storeChar(Object object, long offset, char value);

    public static native void storeInt(Object object, long offset, int value);

    public static native void storeLong(Object object, long offset, long value);

    public static native void storeReference(Object object, long offset, Object value);
}
