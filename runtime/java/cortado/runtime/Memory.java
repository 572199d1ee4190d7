package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Extern;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Bulk operations on raw memory. They make an unaligned access only on a CPU that is good at it. */
@Uninterruptible
public final class Memory {
    private static final int STRIDE = 4 * WORD_BYTES;
    private static final int WORD_SHIFT = WORD_BYTES == Long.BYTES ? 3 : 2;
    private static final boolean UNALIGNED_ACCESS = Build.IS_X86 && Build.FOR_SPEED;
    private static final boolean BULK_STUBS = Build.IS_X86 && Build.FOR_SPEED;
    private static final boolean UNROLLED_FILL = Build.FOR_SPEED || !Build.IN_FIRMWARE || Incremental.ENABLED;

    /** From this many bytes on, a bulk stub wins back the time that it takes to start. */
    private static final int BULK_BYTES = 1024;

    private Memory() {}

    /** Copies bytes between ranges that may overlap. */
    public static void move(Address to, Address from, Address bytes) {
        if (UNALIGNED_ACCESS && bytes.isBelow(Address.of(2 * WORD_BYTES))) {
            moveFew(to, from, bytes.toInt());
        } else if (to.minus(from).isBelow(bytes)) {
            moveBackwards(to, from, bytes);
        } else {
            moveForwards(to, from, bytes);
        }
    }

    /** As {@link #move}, between offsets in objects. With a null object the offset is an address. */
    static void copy(Object source, long from, Object target, long to, long bytes) {
        move(Address.of(target).plus(Address.of(to)), Address.of(source).plus(Address.of(from)), Address.of(bytes));
    }

    /** The range is not checked. */
    public static void copyOut(byte[] bytes, int offset, Address to, int count) {
        move(to, ObjectHeader.element(bytes, offset), Address.of(count));
    }

    /** The range is not checked. */
    public static void copyIn(Address from, byte[] bytes, int offset, int count) {
        move(ObjectHeader.element(bytes, offset), from, Address.of(count));
    }

    /** Keeps an object from being collected before this point. */
    public static void keepAlive(Object object) {
        ThreadContext.store(ThreadContext.EXCEPTION, Address.of(object));
    }

    /** Copies a whole object, from its start on. */
    @Inline
    static void moveObject(Address to, Address from, Address bytes) {
        Address end = from.plus(bytes);
        do {
            to.storeLong(0, from.loadLong(0));
            to = to.plus(8);
            from = from.plus(8);
        } while (from.isBelow(end));
    }

    static Address least(Address a, Address b) {
        return a.isBelow(b) ? a : b;
    }

    static Address most(Address a, Address b) {
        return a.isBelow(b) ? b : a;
    }

    /** Sets each word from {@code start} up to {@code end}. Both are aligned. */
    static void fillWords(Address start, Address end, Address value) {
        if (BULK_STUBS && start.plus(BULK_BYTES).isBelow(end)) {
            fillInBulk(start, value, end.minus(start).shiftRight(WORD_SHIFT));
            return;
        }
        Address last = end.minus(2 * STRIDE);
        for (; UNROLLED_FILL && start.isBelow(last); start = start.plus(2 * STRIDE)) {
            fillStride(start, value);
            fillStride(start.plus(STRIDE), value);
        }
        for (; start.isBelow(end); start = start.plus(WORD_BYTES)) {
            start.storeWord(0, value);
        }
    }

    @Inline
    private static void fillStride(Address start, Address value) {
        start.storeWord(0, value);
        start.storeWord(WORD_BYTES, value);
        start.storeWord(2 * WORD_BYTES, value);
        start.storeWord(3 * WORD_BYTES, value);
    }

    /** Moves less than two words as a head and a tail, which may overlap. Both are read first. */
    @Inline
    private static void moveFew(Address to, Address from, int bytes) {
        if (WORD_BYTES == Long.BYTES && bytes >= Long.BYTES) {
            long tail = from.plus(bytes).loadLong(-Long.BYTES);
            to.storeLong(0, from.loadLong(0));
            to.plus(bytes).storeLong(-Long.BYTES, tail);
        } else if (bytes >= Integer.BYTES) {
            int tail = from.plus(bytes).loadInt(-Integer.BYTES);
            to.storeInt(0, from.loadInt(0));
            to.plus(bytes).storeInt(-Integer.BYTES, tail);
        } else if (bytes >= Character.BYTES) {
            char tail = from.plus(bytes).loadChar(-Character.BYTES);
            to.storeChar(0, from.loadChar(0));
            to.plus(bytes).storeChar(-Character.BYTES, tail);
        } else if (bytes != 0) {
            to.storeByte(0, from.loadByte(0));
        }
    }

    private static void moveForwards(Address to, Address from, Address bytes) {
        Address end = from.plus(bytes);
        if (UNALIGNED_ACCESS) {
            Address tail = end.loadWord(-WORD_BYTES);
            // Between ranges that are close together, the stub moves one word at a time.
            if (BULK_STUBS && !least(bytes, from.minus(to)).isBelow(Address.of(BULK_BYTES))) {
                copyInBulk(to, from, bytes.shiftRight(WORD_SHIFT));
            } else {
                moveWordsForwards(to, from, end.minus(WORD_BYTES));
            }
            to.plus(bytes).storeWord(-WORD_BYTES, tail);
            return;
        }
        if (canMoveWords(to, from, bytes)) {
            for (; !isAligned(from); from = from.plus(1), to = to.plus(1)) {
                to.storeByte(0, from.loadByte(0));
            }
            Address last = end.and(-WORD_BYTES);
            to = moveWordsForwards(to, from, last);
            from = last;
        }
        for (; from.isBelow(end); from = from.plus(1), to = to.plus(1)) {
            to.storeByte(0, from.loadByte(0));
        }
    }

    /** Moves each word that starts below {@code end}, and gives where the next one would go. */
    @Inline
    private static Address moveWordsForwards(Address to, Address from, Address end) {
        Address last = end.minus(STRIDE);
        for (; Build.FOR_SPEED && from.isBelow(last); from = from.plus(STRIDE), to = to.plus(STRIDE)) {
            to.storeWord(0, from.loadWord(0));
            to.storeWord(WORD_BYTES, from.loadWord(WORD_BYTES));
            to.storeWord(2 * WORD_BYTES, from.loadWord(2 * WORD_BYTES));
            to.storeWord(3 * WORD_BYTES, from.loadWord(3 * WORD_BYTES));
        }
        for (; from.isBelow(end); from = from.plus(WORD_BYTES), to = to.plus(WORD_BYTES)) {
            to.storeWord(0, from.loadWord(0));
        }
        return to;
    }

    private static void moveBackwards(Address target, Address start, Address bytes) {
        Address head = UNALIGNED_ACCESS ? start.loadWord(0) : Address.zero();
        Address from = start.plus(bytes);
        Address to = target.plus(bytes);
        if (UNALIGNED_ACCESS || canMoveWords(to, from, bytes)) {
            for (; !UNALIGNED_ACCESS && !isAligned(from); from = from.minus(1), to = to.minus(1)) {
                to.storeByte(-1, from.loadByte(-1));
            }
            for (Address first = start.plus(WORD_BYTES - 1); first.isBelow(from); from = from.minus(WORD_BYTES)) {
                to.storeWord(-WORD_BYTES, from.loadWord(-WORD_BYTES));
                to = to.minus(WORD_BYTES);
            }
        }
        if (UNALIGNED_ACCESS) {
            target.storeWord(0, head);
            return;
        }
        for (; start.isBelow(from); from = from.minus(1), to = to.minus(1)) {
            to.storeByte(-1, from.loadByte(-1));
        }
    }

    @Inline
    private static boolean canMoveWords(Address to, Address from, Address bytes) {
        return !bytes.isBelow(Address.of(WORD_BYTES)) && isAligned(to.minus(from));
    }

    @Inline
    private static boolean isAligned(Address address) {
        return address.and(WORD_BYTES - 1).isZero();
    }

    @Extern(value = "cortado_fill_words", leaf = true)
    private static native void fillInBulk(Address to, Address value, Address words);

    @Extern(value = "cortado_copy_words", leaf = true)
    private static native void copyInBulk(Address to, Address from, Address words);
}
