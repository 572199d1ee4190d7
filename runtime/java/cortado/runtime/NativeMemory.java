package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Memory outside the heap, which never moves and is freed by hand.
 *
 * <p>A small block is a power of two in size, and goes on a list when it is freed. A large one has pages of its own.
 * Each starts with its size.
 */
@Uninterruptible
public final class NativeMemory {
    static final int HEADER = 16;
    private static final int LEAST_SHIFT = 5;
    private static final int MOST_SHIFT = 18;

    private static final SpinLock LOCK = new SpinLock();

    /** Room for the first free block of each size, as words. An array of the image never moves. */
    private static final long[] FREE = new long[MOST_SHIFT + 1];

    private NativeMemory() {}

    /** Memory that is aligned to 16 and not cleared; zero if there is no room. */
    public static Address allocate(Address bytes) {
        Address size = bytes.plus(HEADER);
        if (size.isBelow(bytes)) {
            return Address.zero();
        }
        Address block;
        if (isLarge(size)) {
            block = Platform.reserve(size);
        } else {
            int shift = size.toInt() <= 1 << LEAST_SHIFT ? LEAST_SHIFT : shiftOf(size);
            size = Address.of(1 << shift);
            block = takeSmall(shift);
        }
        if (block.isZero()) {
            return block;
        }
        block.storeWord(0, size);
        return block.plus(HEADER);
    }

    /** How many bytes an allocation can hold. */
    public static Address sizeOf(Address memory) {
        return memory.loadWord(-HEADER).minus(HEADER);
    }

    public static void free(Address memory) {
        Address block = memory.minus(HEADER);
        Address size = block.loadWord(0);
        if (isLarge(size)) {
            Platform.release(block, size);
            return;
        }
        LOCK.lock();
        push(shiftOf(size), block);
        LOCK.unlock();
    }

    /** An RTOS has an allocator of its own for small blocks. */
    @Inline
    private static boolean isLarge(Address size) {
        return Build.ON_RTOS || Address.of(1 << MOST_SHIFT).isBelow(size);
    }

    private static Address takeSmall(int shift) {
        LOCK.lock();
        Address list = ObjectHeader.element(FREE, shift);
        if (list.loadWord(0).isZero()) {
            int chunkBytes = 1 << shift < Platform.LARGEST_PAGE ? Platform.LARGEST_PAGE : 1 << shift;
            Address chunk = Platform.reserve(Address.of(chunkBytes));
            for (int offset = 0; offset < chunkBytes && !chunk.isZero(); offset += 1 << shift) {
                push(shift, chunk.plus(offset));
            }
        }
        Address block = list.loadWord(0);
        if (!block.isZero()) {
            list.storeWord(0, block.loadWord(WORD_BYTES));
        }
        LOCK.unlock();
        return block;
    }

    private static void push(int shift, Address block) {
        Address list = ObjectHeader.element(FREE, shift);
        block.storeWord(WORD_BYTES, list.loadWord(0));
        list.storeWord(0, block);
    }

    private static int shiftOf(Address size) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(size.toInt() - 1);
    }
}
