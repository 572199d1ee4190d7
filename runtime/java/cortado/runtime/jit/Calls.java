package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.vm.CallLink;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Routine;

/** Writes calls, with the rare paths and the landing pads that come after a method's body, and lists their sites. */
final class Calls {
    /** The index of the local that has the method's constants. */
    static final int CONSTANTS = -1;

    private static final long ENTRY = Build.fieldOffset(Routine.class, "entry");
    private static final long TABLE = Build.fieldOffset(Class.class, "routines");

    private final Assembler assembler;
    private final Operands stack;
    private final Plan plan;

    /** The instruction that is being compiled. */
    Position position;

    /** By rising offset. */
    Site sites;

    Object[] constants = {};

    private Site lastSite;
    private Detour detours;
    private Pad pads;

    Calls(Assembler assembler, Operands stack, Plan plan) {
        this.assembler = assembler;
        this.stack = stack;
        this.plan = plan;
    }

    /** A class never moves. */
    static Value valueOf(Class<?> type) {
        return Value.constant(Kinds.REFERENCE, Address.of(type).toLong());
    }

    static Value valueOf(Address address) {
        return Value.constant(WORD, address.toLong());
    }

    /** Pushes an object that is not null. */
    void pushObject(Object object) {
        if (object instanceof Class<?> type) {
            stack.push(valueOf(type));
            return;
        }
        int index = 0;
        while (index < constants.length && constants[index] != object) {
            index++;
        }
        if (index == constants.length) {
            Object[] fewer = constants;
            System.arraycopy(fewer, 0, constants = new Object[index + 1], 0, index);
            constants[index] = object;
        }
        stack.push(Value.of(plan.use(CONSTANTS, Kinds.REFERENCE, position)));
        follow(Object[].class.baseBytes + index * WORD_BYTES);
    }

    /** Replaces the top operand by the reference at an offset in it, which is not null. */
    void follow(long offset) {
        Local destination = stack.destination;
        stack.destination = null;
        int base = stack.register(stack.peek(0));
        int result = stack.replace(1, Kinds.REFERENCE, base, -1);
        access(LOAD + WORD, result, base, (int) offset);
        if (result != base) {
            stack.unlock(base);
        }
        stack.destination = destination;
        stack.peek(0).isNotNull = true;
    }

    /** A load or a store at any offset. */
    void access(int stencil, int operand, int base, int offset) {
        if (!assembler.tryEmit(stencil, operand, base, offset, 0, null)) {
            int address = stack.temporary(WORD);
            assembler.constant(WORD, address, offset);
            assembler.emit(ADD + WORD, address, address, base);
            assembler.emit(stencil, operand, address, 0);
            stack.unlock(address);
        }
    }

    /** Its arguments are on the stack, and any receiver is not null. */
    void call(CallLink link) {
        int count = link.routine.kinds.length;
        if (link.place == CallLink.DIRECT) {
            pushObject(link.routine);
        } else if (link.place == CallLink.BY_SEARCH) {
            Local destination = stack.destination;
            stack.destination = null;
            stack.push(stack.peek(count - 1).copy());
            pushObject(link);
            callHelper(JitHelpers.search(), 2, Kinds.REFERENCE);
            stack.destination = destination;
        } else {
            stack.push(stack.peek(count - 1).copy());
            follow(0);
            follow(TABLE);
            follow(Object[].class.baseBytes + link.place * WORD_BYTES);
        }
        callRoutine(count, link.routine.result);
    }

    /** Calls the routine that is on top of the stack. Its arguments are below that. */
    void callRoutine(int count, int result) {
        plan.noteCall();
        int routine = stack.popToRegister();
        stack.settle(stack.size - count, stack.size);
        stack.vacateAll();
        assembler.emit(CALL_THROUGH, routine, (int) ENTRY, plan.slot(stack.size - count));
        finishCall(count, result);
    }

    /** Calls a function of the runtime, with one or two words from the stack or with none. */
    void callHelper(Address helper, int count, int result) {
        callHelper(helper, count, 0, result);
    }

    /** @param used how many more operands it uses up, which it finds in their slots */
    void callHelper(Address helper, int count, int used, int result) {
        int first = count > 0 ? stack.register(stack.peek(count - 1)) : -1;
        int second = count > 1 ? stack.operandBeside(stack.peek(0), first) : -1;
        stack.size -= count;
        stack.vacateAll();
        emitCall(stack.register(valueOf(helper)), first, second);
        finishCall(used, result);
    }

    /** A rare path that calls a helper which throws. Either argument may be null. */
    Label failure(Address helper, Value first, Value second) {
        return new Detour(helper, first, second, new Site(position, 0, landingPad())).start;
    }

    /**
     * A rare path that calls a helper, keeps the operands as they are now, and comes back where it is
     * {@link #rejoin}ed. Until then, no register may be taken.
     */
    Detour detour(Address helper, Value first, Value second) {
        Value[] saved = new Value[stack.size];
        long references = stack.references();
        for (int i = 0, seen = 0; i < saved.length; i++) {
            Value value = stack.get(i);
            if (value.register >= 0 && (seen >> value.register & 1) == 0) {
                seen |= 1 << value.register;
                saved[i] = Value.inRegister(value.kind, value.register);
                saved[i].slot = stack.freeSlot(stack.size);
                references |= value.kind == Kinds.REFERENCE ? 1L << saved[i].slot : 0;
            }
        }
        Detour detour = new Detour(helper, first, second, new Site(position, references, landingPad()));
        detour.saved = saved;
        return detour;
    }

    /** One that is taken before the method has begun, so that none of its handlers applies. */
    Detour entryDetour(Address helper) {
        Detour detour = new Detour(helper, null, null, new Site(position, 0, null));
        detour.saved = new Value[0];
        return detour;
    }

    void rejoin(Detour detour) {
        assembler.bind(detour.end);
        stack.temporaries.forgetAll();
    }

    /** Writes all that lies after the body. */
    void finish() {
        for (Detour detour = detours; detour != null; detour = detour.earlier) {
            detour.write();
        }
        for (Pad pad = pads; pad != null; pad = pad.earlier) {
            pad.write();
        }
    }

    /** An argument that is -1 is not used, and any other temporary stands for it. */
    private void emitCall(int helper, int first, int second) {
        first = first >= 0 ? first : helper == 0 ? 1 : 0;
        second = second >= 0 ? second : Integer.numberOfTrailingZeros(~(1 << helper | 1 << first));
        assembler.emit(CALL, helper, first, second);
    }

    private void finishCall(int used, int result) {
        record(new Site(position, stack.references(), landingPad()));
        stack.temporaries.forgetAll();
        stack.unlock();
        if (result == Kinds.VOID) {
            stack.size -= used;
        } else {
            assembler.emit(RESULT + typeOf(result), stack.replace(used, result, -1, -1), 0);
        }
    }

    private void record(Site site) {
        site.returnOffset = assembler.code.length;
        if (lastSite == null) {
            sites = site;
        } else {
            lastSite.next = site;
        }
        lastSite = site;
    }

    private boolean covers(int handler, int pc) {
        return pc >= plan.method.body.handlers[4 * handler] && pc < plan.method.body.handlers[4 * handler + 1];
    }

    /** One serves all the instructions that have the same handlers. */
    private Label landingPad() {
        int pc = position.outermostPc();
        Pad pad = pads;
        while (pad != null && !pad.serves(pc)) {
            pad = pad.earlier;
        }
        if (pad == null) {
            pad = pads = new Pad(pc, pads);
        }
        return pad.start;
    }

    /** A call that is out of line. */
    final class Detour {
        final Label start = new Label();
        final Label end = new Label();

        /** The temporary that gets the reference which the helper gives, or -1. */
        int result = -1;

        private final Detour earlier = detours;
        private final Value[] arguments;
        private final Site site;

        /** The temporaries to keep, each with a slot. It is null if the helper never returns. */
        private Value[] saved;

        private Detour(Address helper, Value first, Value second, Site site) {
            arguments = new Value[] {
                valueOf(helper), first == null ? null : first.copy(), second == null ? null : second.copy(),
            };
            this.site = site;
            detours = this;
        }

        private void write() {
            assembler.bind(start);
            moveSaved(STORE_SLOT);
            stack.restore(new Value[0]);
            // Those that are in registers already must claim them first.
            int[] registers = {-1, -1, -1};
            for (int i = 0; i < 2 * arguments.length; i++) {
                Value argument = arguments[i % arguments.length];
                if (argument != null && (i >= arguments.length || argument.register >= 0)) {
                    registers[i % arguments.length] = stack.register(argument);
                }
            }
            emitCall(registers[0], registers[1], registers[2]);
            record(site);
            if (result >= 0) {
                assembler.emit(RESULT + WORD, result, 0);
            }
            if (saved != null) {
                moveSaved(LOAD_SLOT);
                assembler.branch(JUMP, 0, 0, end);
            }
        }

        private void moveSaved(int stencil) {
            for (int i = 0; saved != null && i < saved.length; i++) {
                if (saved[i] != null) {
                    assembler.emit(stencil + typeOf(saved[i].kind), saved[i].register, plan.slot(saved[i].slot));
                }
            }
        }
    }

    /** Chooses among the handlers of an instruction. */
    private final class Pad {
        private final int pc;
        private final Pad earlier;

        /** Null if there are none. */
        private Label start;

        private Pad(int pc, Pad earlier) {
            this.pc = pc;
            this.earlier = earlier;
            for (int i = 0; i < plan.method.caught.length; i++) {
                if (covers(i, pc)) {
                    Label handler = handler(i);
                    handler.kinds = new byte[] {Kinds.REFERENCE};
                    plan.isStale |= handler.offset >= 0 && handler.notNull != plan.alwaysNotNull;
                    handler.notNull = plan.alwaysNotNull;
                    start = new Label();
                }
            }
        }

        private boolean serves(int other) {
            for (int i = 0; i < plan.method.caught.length; i++) {
                if (covers(i, pc) != covers(i, other)) {
                    return false;
                }
            }
            return true;
        }

        private Label handler(int index) {
            return plan.outline.labels[plan.method.body.handlers[4 * index + 2]];
        }

        private void write() {
            if (start == null) {
                return;
            }
            assembler.bind(start);
            assembler.emit(LOAD_CONTEXT, 0, JitHelpers.EXCEPTION);
            assembler.emit(STORE_SLOT + WORD, 0, plan.slot(0));
            for (int i = 0; i < plan.method.caught.length; i++) {
                if (covers(i, pc) && plan.method.caught[i] == null) {
                    assembler.branch(JUMP, 0, 0, handler(i));
                    return;
                } else if (covers(i, pc)) {
                    callWithException(JitHelpers.instanceOf(), valueOf(plan.method.caught[i]));
                    assembler.emit(RESULT, 0, 0);
                    assembler.branch(BRANCH_ON_ZERO + 4 * Conditions.NOT_EQUAL, 0, 0, handler(i));
                }
            }
            callWithException(JitHelpers.raiseAgain(), Value.constant(WORD, 0));
            record(new Site(new Position(plan.method, pc, null), 0, null));
        }

        private void callWithException(Address helper, Value second) {
            stack.load(0, valueOf(helper));
            assembler.emit(LOAD_SLOT + WORD, 1, plan.slot(0));
            stack.load(2, second);
            assembler.emit(CALL, 0, 1, 2);
        }
    }
}
