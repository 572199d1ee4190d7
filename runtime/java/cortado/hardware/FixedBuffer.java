package cortado.hardware;

import cortado.runtime.Address;
import cortado.runtime.NativeMemory;

/**
 * Bytes outside the heap, which never move, so a device can be given their address. They start as zeros, and are
 * freed only by {@link #close}.
 *
 * <p>Each access is as for a {@link Register}, and throws {@link IndexOutOfBoundsException} if it is outside the
 * buffer or not aligned to its width.
 */
public final class FixedBuffer implements AutoCloseable {
    private static final int LEAST_ALIGNMENT = 16;

    private final long block;
    private final long address;

    /** Zero once it is closed. */
    private int size;

    private boolean closed;

    /** Its address is a multiple of 16. */
    public FixedBuffer(int size) {
        this(size, LEAST_ALIGNMENT);
    }

    /**
     * @param alignment a power of two that divides its address
     * @throws OutOfMemoryError if there is no room
     */
    public FixedBuffer(int size, int alignment) {
        if (size < 0 || alignment <= 0 || (alignment & alignment - 1) != 0) {
            throw new IllegalArgumentException("the size is negative, or the alignment is not a power of two");
        }
        block = NativeMemory.allocate(Address.of((long) size + Math.max(alignment - LEAST_ALIGNMENT, 0))).toLong();
        if (block == 0) {
            throw new OutOfMemoryError("no room for a fixed buffer");
        }
        address = block + alignment - 1 & -alignment;
        this.size = size;
        for (int i = 0; i < size; i++) {
            Register.write8(address + i, 0);
        }
    }

    public long address() {
        return address;
    }

    public int size() {
        return size;
    }

    public byte getByte(int offset) {
        return (byte) Register.read8(at(offset, Byte.BYTES));
    }

    public short getShort(int offset) {
        return (short) Register.read16(at(offset, Short.BYTES));
    }

    public int getInt(int offset) {
        return Register.read32(at(offset, Integer.BYTES));
    }

    public void putByte(int offset, byte value) {
        Register.write8(at(offset, Byte.BYTES), value);
    }

    public void putShort(int offset, short value) {
        Register.write16(at(offset, Short.BYTES), value);
    }

    public void putInt(int offset, int value) {
        Register.write32(at(offset, Integer.BYTES), value);
    }

    /** Frees the bytes. No device or other thread may still be using them. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            size = 0;
            NativeMemory.free(Address.of(block));
        }
    }

    private long at(int offset, int width) {
        if (offset < 0 || offset > size - width || (offset & width - 1) != 0) {
            throw new IndexOutOfBoundsException(offset);
        }
        return address + offset;
    }
}
