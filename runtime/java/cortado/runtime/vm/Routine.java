package cortado.runtime.vm;

import cortado.annotation.CodeOf;
import cortado.annotation.NeverInline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Memory;
import cortado.runtime.NativeMemory;
import cortado.runtime.classfile.Flags;

/**
 * Anything that loaded code can call: a method, compiled or loaded, or a dynamic call site.
 *
 * <p>It has two ways in. The interpreter calls {@link #run}. Machine code calls {@code entry(routine, arguments)} as a
 * C function, where each argument starts a <em>cell</em> of eight bytes. The result is a reference, or the bits of a
 * number as an int or a long.
 */
@Unchecked
public abstract class Routine {
    public static final int CELL_BYTES = 8;

    private static final int FEW_CELLS = 8;

    /** Every stack in firmware must keep room for the largest frame, several times over. */
    private static final int MOST_CELLS_ON_STACK = Build.IN_FIRMWARE ? 24 : 256;

    public Address entry;

    public final Class<?> holder;
    public final String name;
    public final String descriptor;
    public final int flags;

    /** The kind of each argument, with any receiver first. */
    public final byte[] kinds;

    public final int result;

    /** How many slots the arguments take. */
    final int slots;

    Routine(Class<?> holder, String name, String descriptor, int flags) {
        this.holder = holder;
        this.name = name;
        this.descriptor = descriptor;
        this.flags = flags;
        String[] types = Kinds.parameters(descriptor, is(Flags.STATIC) ? 0 : 1);
        kinds = new byte[types.length];
        int count = 0;
        for (int i = 0; i < types.length; i++) {
            kinds[i] = (byte) (types[i] == null ? Kinds.REFERENCE : Kinds.of(types[i].charAt(0)));
            count += Kinds.slots(kinds[i]);
        }
        slots = count;
        result = Kinds.of(Kinds.result(descriptor).charAt(0));
        resetEntry();
    }

    /** A static routine that is no member of a class. */
    Routine(String descriptor) {
        this(null, null, descriptor, Flags.STATIC);
    }

    /** Takes the arguments from the slots that start at {@code base}, and leaves the result there. */
    abstract void run(Stack stack, int base);

    /** Whether it has any of these flags. */
    public final boolean is(int wanted) {
        return (flags & wanted) != 0;
    }

    final boolean matches(String name, String descriptor) {
        return this.name.equals(name) && this.descriptor.equals(descriptor);
    }

    /** Ends a {@link #run} that gives an object. */
    final void give(Stack stack, int base, Object value) {
        stack.clear(base, base + slots);
        stack.references[base] = value;
    }

    /** Makes machine code come in through {@link #run}. */
    @Uninterruptible
    final void resetEntry() {
        if (Build.HAS_JIT) {
            entry = result == Kinds.REFERENCE ? referenceEntry() : Kinds.isWide(result) ? longEntry() : intEntry();
        }
    }

    /** Whether {@link #runCode} may come to a safepoint first, at which the JIT's code could be discarded. */
    @Uninterruptible
    final boolean borrowsCells() {
        return Build.IN_FIRMWARE && kinds.length > MOST_CELLS_ON_STACK;
    }

    /** Runs machine code, which must read its cells before it comes to a safepoint. */
    @NoStackCheck
    final void runCode(Address code, Stack stack, int base) {
        if (kinds.length > FEW_CELLS) {
            runWithManyCells(code, stack, base);
        } else {
            runWith(Address.onStack(FEW_CELLS * CELL_BYTES), code, stack, base);
        }
    }

    @NeverInline
    @NoStackCheck
    private void runWithManyCells(Address code, Stack stack, int base) {
        if (borrowsCells()) {
            runWithBorrowedCells(code, stack, base);
        } else {
            runWith(Address.onStack(MOST_CELLS_ON_STACK * CELL_BYTES), code, stack, base);
        }
    }

    @NoStackCheck
    private void runWithBorrowedCells(Address code, Stack stack, int base) {
        Address cells = NativeMemory.allocate(Address.of(kinds.length * CELL_BYTES));
        if (cells.isZero()) {
            throw new OutOfMemoryError();
        }
        try {
            runWith(cells, code, stack, base);
        } finally {
            NativeMemory.free(cells);
        }
    }

    @NoStackCheck
    private void runWith(Address cells, Address code, Stack stack, int base) {
        for (int i = 0, at = base; i < kinds.length; i++) {
            Address cell = cells.plus(i * CELL_BYTES);
            if (kinds[i] == Kinds.REFERENCE) {
                cell.storeWord(0, Address.of(stack.references[at]));
                stack.references[at++] = null;
            } else if (Kinds.isWide(kinds[i])) {
                cell.storeLong(0, Stack.getLong(stack.ints, at));
                at += 2;
            } else {
                cell.storeInt(0, stack.ints[at++]);
            }
        }
        if (result == Kinds.REFERENCE) {
            Object value = code.callForReference(this, cells);
            stack.references[base] = value;
        } else if (Kinds.isWide(result)) {
            Stack.setLong(stack.ints, base, code.callForLong(this, cells));
        } else {
            stack.set(base, result, code.callForInt(this, cells));
        }
        // The code is freed with its class.
        Memory.keepAlive(this);
    }

    /** Only the JIT's code comes in this way. Its cells are in its stack map, so they stay right across a safepoint. */
    private Stack pushCells(Address cells) {
        Stack stack = Stack.open(this);
        pushCells(stack, cells);
        return stack;
    }

    @Uninterruptible
    private void pushCells(Stack stack, Address cell) {
        for (byte kind : kinds) {
            if (kind == Kinds.REFERENCE) {
                stack.pushReference(cell.loadWord(0).toObject());
            } else if (Kinds.isWide(kind)) {
                stack.pushLong(cell.loadLong(0));
            } else {
                stack.pushInt(cell.loadInt(0));
            }
            cell = cell.plus(CELL_BYTES);
        }
    }

    private static int enterForInt(Routine routine, Address cells) {
        return routine.pushCells(cells).callForInt(routine);
    }

    private static long enterForLong(Routine routine, Address cells) {
        return routine.pushCells(cells).callForLong(routine);
    }

    private static Object enterForReference(Routine routine, Address cells) {
        return routine.pushCells(cells).callForReference(routine);
    }

    @CodeOf("enterForInt")
    private static native Address intEntry();

    @CodeOf("enterForLong")
    private static native Address longEntry();

    @CodeOf("enterForReference")
    private static native Address referenceEntry();
}
