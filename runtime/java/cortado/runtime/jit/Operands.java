package cortado.runtime.jit;

import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Build;
import cortado.runtime.vm.Kinds;

/**
 * The JVM's stack of operands while a method is compiled, and the temporaries that hold its top. Nothing is loaded
 * until it is needed. An operand is <em>settled</em> when it is in the slot that has its own index, as at a label or a
 * call.
 */
final class Operands {
    /** Where a long has its low half. */
    static final int LOW = Build.BIG_ENDIAN ? 4 : 0;

    static final int HIGH = 4 - LOW;

    private final Assembler assembler;
    private final Plan plan;
    private final Value[] values = new Value[Long.SIZE];

    final Temporaries temporaries = new Temporaries();

    int size;

    /** The locals that are known not to be null here. */
    long notNull;

    /** The local that the next instruction stores this one's result to, or null. */
    Local destination;

    /** The temporaries and the slots that the present instruction is using. */
    private int lockedRegisters;

    private long lockedSlots;

    Operands(Assembler assembler, Plan plan) {
        this.assembler = assembler;
        this.plan = plan;
    }

    Value get(int index) {
        return values[index];
    }

    void set(int index, Value value) {
        values[index] = value;
    }

    Value peek(int depth) {
        return values[size - 1 - depth];
    }

    void push(Value value) {
        insert(size, value);
    }

    void insert(int index, Value value) {
        Unfit.unless(size < values.length);
        System.arraycopy(values, index, values, index + 1, size++ - index);
        values[index] = value;
    }

    Value pop() {
        return values[--size];
    }

    /** The operand keeps its slot until it is loaded, since finding a register may take another. */
    int popToRegister() {
        int register = register(peek(0));
        size--;
        return register;
    }

    void duplicate() {
        push(peek(0).copy());
    }

    void swap() {
        insert(size - 2, pop());
    }

    /** How many operands take so many of the JVM's slots, below the first {@code skipped}. */
    int count(int skipped, int slots) {
        int count = 0;
        while (slots > 0) {
            slots -= Kinds.slots(peek(skipped + count++).kind);
        }
        return count;
    }

    /** Lets go of the registers and slots that no operand has. */
    void unlock() {
        lockedRegisters = 0;
        lockedSlots = 0;
    }

    void unlock(int register) {
        lockedRegisters &= ~(1 << register);
    }

    /** What a stencil takes for a value: a register, or an offset if it stays in memory. */
    int operand(Value value) {
        return staysInMemory(value.kind) ? offset(value) : register(value);
    }

    /** The same for another input of a stencil, which may have no form for two inputs in one register. */
    int operandBeside(Value value, int first, int second) {
        int operand = operand(value);
        if (staysInMemory(value.kind) || operand != first && operand != second) {
            return operand;
        }
        int copy = temporary(value.kind);
        assembler.move(value.kind, copy, operand);
        return copy;
    }

    int operandBeside(Value value, int first) {
        return operandBeside(value, first, -1);
    }

    /** A register that has the value, and that must not be written. */
    int register(Value value) {
        if (value.register < 0) {
            if (value.local != null && value.local.register >= 0) {
                return value.local.register;
            }
            int register = temporaries.find(value);
            if (register < 0) {
                load(register = temporary(value.kind), value);
                temporaries.remember(register, value);
            }
            value.register = register;
        }
        lockedRegisters |= 1 << value.register;
        return value.register;
    }

    /** An offset in the frame that has the value. */
    int offset(Value value) {
        if (value.slot < 0 && value.local != null && value.local.register < 0) {
            return value.local.offset;
        } else if (value.slot < 0) {
            moveToSlot(value, freeSlot(size));
        }
        lockedSlots |= 1L << value.slot;
        return plan.slot(value.slot);
    }

    /** A register of the kind's class that is free to be written. */
    int temporary(int kind) {
        int available = unlocked(kind);
        Unfit.unless(available != 0);
        for (int i = 0; (available & ~usedRegisters()) == 0; i++) {
            if (values[i].register >= 0 && (available >> values[i].register & 1) != 0) {
                vacate(values[i].register);
            }
        }
        int empty = empty(kind);
        int register = Integer.numberOfTrailingZeros(empty != 0 ? empty : available & ~usedRegisters());
        temporaries.forget(register);
        lockedRegisters |= 1 << register;
        return register;
    }

    /**
     * Replaces operands by a result, and gives what a stencil takes for that. It must be written by the last step of
     * the instruction, since it may be a local.
     *
     * @param first the register of the input that it may overwrite, or -1
     * @param other that of one that it may not, or -1
     */
    int replace(int count, int kind, int first, int other) {
        size -= count;
        Local local = destination;
        Value result = new Value(kind);
        boolean canHold = local != null && (staysInMemory(kind) || local.register >= 0 && local.register != other);
        if (canHold && local.kind == kind && !isUsed(local)) {
            // What was known of the local is not known of the result.
            notNull &= ~local.bit();
            temporaries.forget(local);
            result.local = local;
            push(result);
            return staysInMemory(kind) ? local.offset : local.register;
        } else if (staysInMemory(kind)) {
            lockedSlots = 0;
            result.slot = freeSlot(size);
        } else {
            result.register = first != other && isSpare(first, kind) ? first : temporary(kind);
            temporaries.forget(result.register);
        }
        push(result);
        return result.slot >= 0 ? plan.slot(result.slot) : result.register;
    }

    /** Pops the top operand into a local. */
    void assign(Local local) {
        Value value = peek(0);
        boolean isNotNull = isNotNull(value);
        if (value.local != local) {
            for (int i = 0; i < size; i++) {
                if (values[i].local == local) {
                    detach(values[i]);
                }
            }
            if (local.register >= 0) {
                load(local.register, value);
                temporaries.forget(local);
            } else {
                store(value, local.offset);
                temporaries.forget(local);
                if (value.register >= 0) {
                    temporaries.remember(value.register, Value.of(local));
                }
            }
        }
        size--;
        if (local.isByteArray && !value.isByteArray) {
            local.isByteArray = false;
            plan.isStale = true;
        }
        if (local.kind == Kinds.REFERENCE) {
            notNull = isNotNull ? notNull | local.bit() : notNull & ~local.bit();
        }
    }

    /** Makes a local null. */
    void clear(Local local) {
        push(Value.constant(Kinds.REFERENCE, 0));
        assign(local);
    }

    boolean isNotNull(Value value) {
        return value.isNotNull || value.local != null && (notNull & value.local.bit()) != 0;
    }

    /** Whether it is the receiver, in a local that has that everywhere. */
    boolean isThis(Value value) {
        return value.local != null && (plan.alwaysNotNull & value.local.bit()) != 0;
    }

    void noteNotNull(Value value) {
        notNull |= value.local == null ? 0 : value.local.bit();
        value.isNotNull = true;
        temporaries.noteNotNull(value.register);
        for (int i = 0; i < size; i++) {
            values[i].isNotNull |= value.register >= 0 && values[i].register == value.register
                    || value.slot >= 0 && values[i].slot == value.slot;
        }
    }

    /** Settles the operands between two indices. */
    void settle(int start, int end) {
        for (int index = start; index < end; index++) {
            if (values[index].slot != index) {
                long held = lockedSlots;
                lockedSlots |= 1L << index;
                for (int i = 0; i < size; i++) {
                    if (values[i].slot == index) {
                        evict(values[i]);
                    }
                }
                moveToSlot(values[index], index);
                lockedSlots = held;
            }
        }
    }

    /** Empties the temporaries, as before a call. */
    void vacateAll() {
        for (int i = 0; i < size; i++) {
            if (values[i].register >= 0) {
                vacate(values[i].register);
            }
        }
    }

    /** Notes a way to a label. The operands are settled. */
    void leadTo(Label label) {
        label.kinds = new byte[size];
        for (int i = 0; i < size; i++) {
            label.kinds[i] = (byte) values[i].kind;
        }
        plan.isStale |= label.offset >= 0 && (label.notNull & ~notNull) != 0;
        label.notNull &= notNull;
    }

    /** Binds a label, and knows only what holds there. */
    void begin(Label label, Value[] pinned) {
        assembler.bind(label);
        notNull = label.notNull;
        for (restore(pinned); size < label.kinds.length; size++) {
            values[size] = Value.inSlot(label.kinds[size], size);
        }
    }

    /**
     * Gives the lowest operands in a form that stays true on every path, for as long as they are not popped and their
     * locals are not assigned.
     */
    Value[] pin(int count) {
        unlock();
        for (int i = 0; i < count; i++) {
            if (!values[i].hasSource()) {
                settle(i, i + 1);
            }
        }
        Value[] pinned = copy(count);
        for (Value value : pinned) {
            value.register = -1;
            value.slot = value.hasSource() ? -1 : value.slot;
        }
        return pinned;
    }

    Value[] copy(int count) {
        Value[] copies = new Value[count];
        for (int i = 0; i < count; i++) {
            copies[i] = values[i].copy();
        }
        return copies;
    }

    /** Goes on from a place in the code that has these operands. */
    void restore(Value[] operands) {
        for (size = 0; size < operands.length; size++) {
            values[size] = operands[size].copy();
        }
        temporaries.forgetAll();
        unlock();
    }

    /** The slots that hold references. */
    long references() {
        long slots = 0;
        for (int i = 0; i < size; i++) {
            slots |= values[i].kind == Kinds.REFERENCE && values[i].slot >= 0 ? 1L << values[i].slot : 0;
        }
        return slots;
    }

    /** A slot that nothing else has until the instruction ends. */
    int freeSlot(int preferred) {
        long used = lockedSlots;
        for (int i = 0; i < size; i++) {
            used |= values[i].slot >= 0 ? 1L << values[i].slot : 0;
        }
        int slot = preferred;
        for (int next = size; slot < Long.SIZE && (used >> slot & 1) != 0; ) {
            slot = next++;
        }
        plan.slot(slot);
        lockedSlots |= 1L << slot;
        return slot;
    }

    /** It takes no other register, unless the value is a constant float. */
    void load(int register, Value value) {
        if (value.register >= 0 || value.local != null && value.local.register >= 0) {
            assembler.move(value.kind, register, value.register >= 0 ? value.register : value.local.register);
        } else if (value.isConstant && register < FIRST_FLOAT) {
            assembler.constant(value.kind, register, value.bits);
        } else {
            assembler.emit(LOAD_SLOT + typeOf(value.kind), register, offset(value));
        }
    }

    void store(Value value, int offset) {
        int held = lockedRegisters;
        if (!value.isConstant || value.register >= 0) {
            assembler.emit(STORE_SLOT + typeOf(value.kind), operand(value), offset);
        } else if (Kinds.isWide(value.kind) && WORD == Kinds.INT) {
            store(Value.constant(Kinds.INT, (int) value.bits), offset + LOW);
            store(Value.constant(Kinds.INT, value.bits >> 32), offset + HIGH);
        } else {
            int type = value.kind == Kinds.REFERENCE ? WORD : value.kind & 1;
            assembler.emit(STORE_SLOT + type, register(Value.constant(type, value.bits)), offset);
        }
        lockedRegisters = held;
    }

    private void moveToSlot(Value value, int slot) {
        store(value, plan.slot(slot));
        value.slot = slot;
    }

    /** Takes an operand's slot away. */
    private void evict(Value value) {
        if (value.register >= 0 || value.hasSource()) {
            value.slot = -1;
        } else {
            moveToSlot(value, freeSlot(size));
        }
    }

    /** Gives an operand a place other than its local. */
    private void detach(Value value) {
        if (value.register < 0 && value.slot < 0) {
            if (staysInMemory(value.kind)) {
                moveToSlot(value, freeSlot(size));
            } else {
                int register = temporary(value.kind);
                load(register, value);
                unlock(value.register = register);
            }
        }
        value.isNotNull = isNotNull(value);
        value.local = null;
    }

    private void vacate(int register) {
        int slot = -1;
        for (int i = 0; i < size; i++) {
            Value value = values[i];
            if (value.register == register) {
                if (value.slot < 0 && !value.hasSource()) {
                    if (slot < 0) {
                        slot = freeSlot(i);
                        assembler.emit(STORE_SLOT + typeOf(value.kind), register, plan.slot(slot));
                    }
                    value.slot = slot;
                }
                value.register = -1;
            }
        }
    }

    /** Whether a result may overwrite an input's temporary. One that is remembered is kept if there is room. */
    private boolean isSpare(int register, int kind) {
        return register >= 0 && (classOf(kind) & lockedRegisters & ~usedRegisters() & 1 << register) != 0
                && ((temporaries.filled() >> register & 1) == 0 || empty(kind) == 0);
    }

    private static int classOf(int kind) {
        return typeOf(kind) >= Kinds.FLOAT ? (1 << at(FLOATS)) - 1 << FIRST_FLOAT : (1 << at(TEMPORARIES)) - 1;
    }

    private int unlocked(int kind) {
        return classOf(kind) & ~lockedRegisters;
    }

    /** The temporaries that have nothing of use. */
    private int empty(int kind) {
        return unlocked(kind) & ~usedRegisters() & ~temporaries.filled();
    }

    private int usedRegisters() {
        int used = 0;
        for (int i = 0; i < size; i++) {
            used |= values[i].register >= 0 ? 1 << values[i].register : 0;
        }
        return used;
    }

    private boolean isUsed(Local local) {
        for (int i = 0; i < size; i++) {
            if (values[i].local == local) {
                return true;
            }
        }
        return false;
    }
}
