package cortado.runtime;

/**
 * An unsigned machine word: a raw address, or a distance between two.
 *
 * <p>It is not an object. The compiler keeps it in a register, and turns each method into an
 * instruction. It cannot be null, an array element or a type argument. Offsets are in bytes, and
 * every access must be aligned to its size.
 */
public final class Address {
    private Address() {}

    public static native Address zero();

    /** Extends the sign. */
    public static native Address of(int value);

    /** Keeps the low bits. */
    public static native Address of(long value);

    /** Where the object is now. The next allocation or call of interruptible code may move it. */
    public static native Address of(Object object);

    /** Memory in the caller's frame, aligned to 8. The size must be a literal constant. */
    public static native Address onStack(int bytes);

    public native int toInt();

    /** Extends with zeros. */
    public native long toLong();

    /** The object that is at this address now. */
    public native Object toObject();

    public native Address plus(int bytes);

    public native Address plus(Address bytes);

    public native Address minus(int bytes);

    public native Address minus(Address bytes);

    public native Address and(int mask);

    public native Address shiftLeft(int count);

    public native Address shiftRight(int count);

    public native boolean isZero();

    public native boolean is(Address other);

    public native boolean isBelow(Address other);

    public native byte loadByte(int offset);

    public native char loadChar(int offset);

    public native int loadInt(int offset);

    public native long loadLong(int offset);

    public native Address loadWord(int offset);

    public native void storeByte(int offset, byte value);

    public native void storeChar(int offset, char value);

    public native void storeInt(int offset, int value);

    public native void storeLong(int offset, long value);

    public native void storeWord(int offset, Address value);

    // Each of these is one access, which is never left out, merged, or moved past another.

    public native byte loadVolatileByte(int offset);

    public native char loadVolatileChar(int offset);

    public native int loadVolatileInt(int offset);

    public native void storeVolatileByte(int offset, byte value);

    public native void storeVolatileChar(int offset, char value);

    public native void storeVolatileInt(int offset, int value);

    /** Calls the invoker at this address. */
    public native Object invoke(Object receiver, Object[] arguments) throws Throwable;

    /** These call the entry of a {@link cortado.runtime.vm.Routine}. */
    public native int callForInt(Object routine, Address cells);

    public native long callForLong(Object routine, Address cells);

    public native Object callForReference(Object routine, Address cells);

    /** Gives what is at this address, and atomically replaces it if it is {@code expected}. It is a full fence. */
    public native int compareAndSwap(int expected, int value);

    public native Address compareAndSwap(Address expected, Address value);
}
