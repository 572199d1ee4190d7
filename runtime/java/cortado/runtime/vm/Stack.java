package cortado.runtime.vm;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Build;
import cortado.runtime.Threads;

/**
 * One piece of a thread's stack of the JVM's slots. A slot is an element of one array or of the other, so the collector
 * needs no map of it. A long has its low half first.
 *
 * <p>All that is from a piece's top on is free. Whoever is done with a reference clears its slot.
 */
@Unchecked
public final class Stack {
    private static final int USUAL_SLOTS = Build.IN_FIRMWARE ? 128 : 1024;

    final int[] ints;
    final Object[] references;
    int top;

    private Stack next;

    private Stack(int slots) {
        ints = new int[Math.max(slots, USUAL_SLOTS)];
        references = new Object[ints.length];
    }

    /** A piece of the running thread's stack, to push the arguments of a routine on and then call it. */
    public static Stack open(Routine routine) {
        ThreadPatch thread = Threads.current();
        if (thread.slots == null) {
            thread.slots = new Stack(0);
        }
        return thread.slots.withRoom(routine.slots + 2);
    }

    @Uninterruptible
    public void pushInt(int value) {
        ints[top++] = value;
    }

    @Uninterruptible
    public void pushLong(long value) {
        setLong(ints, top, value);
        top += 2;
    }

    @Uninterruptible
    public void pushReference(Object value) {
        references[top++] = value;
    }

    /** Gives the bits of an int or a float, or anything if the routine has no result. */
    @NoStackCheck
    public int callForInt(Routine routine) {
        return (int) callForLong(routine);
    }

    @NoStackCheck
    public long callForLong(Routine routine) {
        int base = reserve(2) - routine.slots;
        try {
            routine.run(this, base);
            return getLong(ints, base);
        } finally {
            release(base, base + routine.slots + 2);
        }
    }

    @NoStackCheck
    public Object callForReference(Routine routine) {
        int base = reserve(2) - routine.slots;
        try {
            routine.run(this, base);
            return references[base];
        } finally {
            release(base, base + routine.slots + 2);
        }
    }

    @Inline
    @Uninterruptible
    static long getLong(int[] ints, int at) {
        return ints[at] & 0xffffffffL | (long) ints[at + 1] << 32;
    }

    @Inline
    @Uninterruptible
    static void setLong(int[] ints, int at, long value) {
        ints[at] = (int) value;
        ints[at + 1] = (int) (value >> 32);
    }

    /** The bits of a number. */
    @Uninterruptible
    long get(int at, int kind) {
        return Kinds.isWide(kind) ? getLong(ints, at) : ints[at];
    }

    @Uninterruptible
    void set(int at, int kind, long bits) {
        if (Kinds.isWide(kind)) {
            setLong(ints, at, bits);
        } else if (kind != Kinds.VOID) {
            ints[at] = (int) bits;
        }
    }

    /** This piece or a later one. */
    Stack withRoom(int slots) {
        Stack piece = this;
        for (; piece.top + slots > piece.ints.length; piece = piece.next) {
            if (piece.next == null) {
                piece.next = new Stack(slots);
            }
        }
        return piece;
    }

    /** Takes slots that there is room for, and gives the first. */
    @Uninterruptible
    int reserve(int slots) {
        return (top += slots) - slots;
    }

    @Uninterruptible
    void release(int start, int end) {
        clear(start, end);
        top = start;
    }

    @Inline
    @Uninterruptible
    void clear(int start, int end) {
        for (; start < end; start++) {
            references[start] = null;
        }
    }

    /** Copies upwards within one piece too. */
    @Uninterruptible
    void copy(int from, Stack target, int to, int count) {
        while (--count >= 0) {
            target.ints[to + count] = ints[from + count];
            target.references[to + count] = references[from + count];
        }
    }
}
