package java.lang.invoke;

import cortado.annotation.Inline;
import java.nio.BufferPatch;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import jdk.internal.misc.Unsafe;

/** A handle on a wider value at any index of a byte array. Only plain accesses may be unaligned. */
class ViewHandle extends PrimitiveHandle {
    private final boolean swapped;

    ViewHandle(Class<?> viewType, boolean bigEndian) {
        super(viewType.getComponentType(), null, 0);
        swapped = bigEndian != UNSAFE.isBigEndian();
        if (!type.isPrimitive() || bytes == 1) {
            throw new UnsupportedOperationException();
        }
    }

    @Inline
    @Override
    long locate(Object array, int index) {
        return Unsafe.ARRAY_BYTE_BASE_OFFSET + Objects.checkIndex(index, ((byte[]) array).length - (bytes - 1));
    }

    @Inline
    @Override
    final long load(Object holder, int index, boolean ordered) {
        if (ordered) {
            return inOrder(super.load(holder, aligned(holder, index), true));
        }
        long offset = locate(holder, index);
        return inOrder(switch (bytes) {
            case Long.BYTES -> UNSAFE.getLongUnaligned(baseOf(holder), offset);
            case Integer.BYTES -> UNSAFE.getIntUnaligned(baseOf(holder), offset);
            default -> UNSAFE.getShortUnaligned(baseOf(holder), offset);
        });
    }

    @Inline
    @Override
    final void store(Object holder, int index, long bits) {
        long offset = locate(writable(holder), index);
        switch (bytes) {
            case Long.BYTES -> UNSAFE.putLongUnaligned(baseOf(holder), offset, inOrder(bits));
            case Integer.BYTES -> UNSAFE.putIntUnaligned(baseOf(holder), offset, (int) inOrder(bits));
            default -> UNSAFE.putShortUnaligned(baseOf(holder), offset, (short) inOrder(bits));
        }
    }

    @Override
    final void storeVolatile(Object holder, int index, long bits) {
        super.storeVolatile(writable(holder), aligned(holder, index), inOrder(bits));
    }

    @Override
    final long exchange(Object holder, int index, long expected, long bits) {
        return inOrder(super.exchange(writable(holder), aligned(holder, index), inOrder(expected), inOrder(bits)));
    }

    Object writable(Object holder) {
        return holder;
    }

    @Inline
    private long inOrder(long bits) {
        if (!swapped) {
            return bits;
        }
        return bytes == Long.BYTES ? Long.reverseBytes(bits) : Integer.reverseBytes((int) bits) >> 32 - 8 * bytes;
    }

    private int aligned(Object holder, int index) {
        if ((locate(holder, index) & bytes - 1) != 0) {
            throw new IllegalStateException("Misaligned access at index: " + index);
        }
        return index;
    }

    /** The same in a {@link ByteBuffer}. */
    static final class OfBuffers extends ViewHandle {
        OfBuffers(Class<?> viewType, boolean bigEndian) {
            super(viewType, bigEndian);
        }

        @Override
        Object baseOf(Object buffer) {
            return ((BufferPatch) buffer).base();
        }

        @Override
        long locate(Object buffer, int index) {
            return ((BufferPatch) buffer).address + Objects.checkIndex(index, ((ByteBuffer) buffer).limit() - (bytes - 1));
        }

        @Override
        Object writable(Object buffer) {
            if (((ByteBuffer) buffer).isReadOnly()) {
                throw new ReadOnlyBufferException();
            }
            return buffer;
        }
    }
}
