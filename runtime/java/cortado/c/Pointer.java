package cortado.c;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Memory;
import cortado.runtime.Platform;
import java.util.Objects;

/**
 * A C pointer, or any other value of a word's size, such as a {@code size_t}.
 *
 * <p>Offsets are in bytes, and each access must be aligned to its size. Only {@link #NULL} is checked for.
 */
public final class Pointer {
    /** The size of a pointer on this CPU. */
    public static final int BYTES = Build.WORD_BYTES;

    public static final Pointer NULL = new Pointer(0);

    private final long address;

    private Pointer(long address) {
        this.address = address;
    }

    /** Keeps the low {@link #BYTES} of the number. */
    public static Pointer of(long address) {
        return new Pointer(BYTES == Long.BYTES ? address : address & 0xffff_ffffL);
    }

    /** On a 32-bit CPU it is never negative. */
    public long address() {
        return address;
    }

    public boolean isNull() {
        return address == 0;
    }

    public Pointer plus(long bytes) {
        return of(address + bytes);
    }

    public byte getByte(int offset) {
        return target().loadByte(offset);
    }

    public short getShort(int offset) {
        return (short) target().loadChar(offset);
    }

    public int getInt(int offset) {
        return target().loadInt(offset);
    }

    public long getLong(int offset) {
        return target().loadLong(offset);
    }

    public float getFloat(int offset) {
        return Float.intBitsToFloat(getInt(offset));
    }

    public double getDouble(int offset) {
        return Double.longBitsToDouble(getLong(offset));
    }

    public Pointer getPointer(int offset) {
        return of(target().loadWord(offset).toLong());
    }

    /** Decodes the UTF-8 from here up to a zero byte. */
    public String getString() {
        return Platform.text(target());
    }

    /** Copies bytes from here into an array. */
    public void getBytes(byte[] bytes, int from, int count) {
        Objects.checkFromIndexSize(from, count, bytes.length);
        Memory.copyIn(target(), bytes, from, count);
    }

    public void setByte(int offset, byte value) {
        target().storeByte(offset, value);
    }

    public void setShort(int offset, short value) {
        target().storeChar(offset, (char) value);
    }

    public void setInt(int offset, int value) {
        target().storeInt(offset, value);
    }

    public void setLong(int offset, long value) {
        target().storeLong(offset, value);
    }

    public void setFloat(int offset, float value) {
        setInt(offset, Float.floatToRawIntBits(value));
    }

    public void setDouble(int offset, double value) {
        setLong(offset, Double.doubleToRawLongBits(value));
    }

    public void setPointer(int offset, Pointer value) {
        target().storeWord(offset, Address.of(value.address));
    }

    /** Copies bytes from an array to here. */
    public void setBytes(byte[] bytes, int from, int count) {
        Objects.checkFromIndexSize(from, count, bytes.length);
        Memory.copyOut(bytes, from, target(), count);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Pointer pointer && pointer.address == address;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(address);
    }

    @Override
    public String toString() {
        return "0x".concat(Long.toHexString(address));
    }

    private Address target() {
        if (address == 0) {
            throw new NullPointerException();
        }
        return Address.of(address);
    }
}
