package cortado.runtime.verify;

/** The types of the locals and of the operand stack at one instruction (JVMS 4.10.1.4). Its arrays grow on demand. */
class Frame {
    static final String LOCAL = "local ";
    static final String STACK = "stack slot ";
    private static final int[] NO_SLOTS = {};

    /** The instruction that a stored frame belongs to. */
    final int offset;

    int[] locals = NO_SLOTS;
    /** The locals from here on are {@link Types#TOP}. */
    int localCount;
    int[] stack = NO_SLOTS;
    int depth;
    /** Whether this is a constructor that may not yet return. */
    boolean isThisUninitialized;
    /** Those that every path here has entered and not left, in no order. */
    Subroutine subroutines;

    /** A link in a frame's list. */
    static final class Subroutine {
        final int entry;
        /** The locals that may have been written since the entry. */
        final Bits written;
        Subroutine next;

        Subroutine(int entry, Bits written, Subroutine next) {
            this.entry = entry;
            this.written = written;
            this.next = next;
        }
    }

    Frame(int offset) {
        this.offset = offset;
    }

    final void copy(Frame other) {
        localCount = other.localCount;
        locals = copy(other.locals, localCount, locals, localCount);
        copyStack(other);
        isThisUninitialized = other.isThisUninitialized;
        subroutines = null;
        for (Subroutine entered = other.subroutines; entered != null; entered = entered.next) {
            subroutines = new Subroutine(entered.entry, entered.written.copy(), subroutines);
        }
    }

    final void copyStack(Frame other) {
        depth = other.depth;
        stack = copy(other.stack, depth, stack, depth);
    }

    /** Copies into {@code to} if that has the {@code room}, and otherwise into a new array. */
    private static int[] copy(int[] from, int count, int[] to, int room) {
        int[] result = to.length >= room ? to : new int[room];
        for (int slot = 0; slot < count; slot++) {
            result[slot] = from[slot];
        }
        return result;
    }

    private static int[] withRoomFor(int slot, int[] slots) {
        return slot < slots.length ? slots : copy(slots, slots.length, slots, slot + (slot >> 1) + 4);
    }

    final int local(int slot) {
        return slot < localCount ? locals[slot] : Types.TOP;
    }

    /** Stores a value of any width, which ruins a long or a double that it overlaps. */
    final void store(int slot, int type) {
        if (slot > 0 && Types.isWide(local(slot - 1))) {
            write(slot - 1, Types.TOP);
        }
        write(slot, type);
        if (Types.isWide(type)) {
            write(slot + 1, Types.TOP);
        }
    }

    final void write(int slot, int type) {
        locals = withRoomFor(slot, locals);
        while (localCount <= slot) {
            locals[localCount++] = Types.TOP;
        }
        locals[slot] = type;
        for (Subroutine entered = subroutines; entered != null; entered = entered.next) {
            entered.written.add(slot);
        }
    }

    /** Pushes a value of any width. */
    final void push(int type) {
        stack = withRoomFor(depth + 1, stack);
        stack[depth++] = type;
        if (Types.isWide(type)) {
            stack[depth++] = Types.TOP;
        }
    }

    /** The type in the top slot, or {@link Types#TOP} if there is none. */
    final int peek() {
        return depth > 0 ? stack[depth - 1] : Types.TOP;
    }

    /** Changes every copy of a type. */
    final void replace(int old, int type) {
        for (int slot = 0; slot < depth; slot++) {
            if (stack[slot] == old) {
                stack[slot] = type;
            }
        }
        for (int slot = 0; slot < localCount; slot++) {
            if (locals[slot] == old) {
                write(slot, type);
            }
        }
    }

    static boolean contains(int[] slots, int count, int type) {
        while (count > 0 && slots[count - 1] != type) {
            count--;
        }
        return count > 0;
    }

    /** The subroutine with this entry, or null if the frame is not in it. */
    final Subroutine subroutine(int entry) {
        Subroutine entered = subroutines;
        while (entered != null && entered.entry != entry) {
            entered = entered.next;
        }
        return entered;
    }

    /** How many subroutines it is in. */
    final int nesting() {
        int count = 0;
        for (Subroutine entered = subroutines; entered != null; entered = entered.next) {
            count++;
        }
        return count;
    }

    /** How many slots it takes to copy or to compare. */
    final int size() {
        return 1 + localCount + depth + (subroutines == null ? 0 : nesting() * (1 + subroutines.written.wordCount()));
    }
}
