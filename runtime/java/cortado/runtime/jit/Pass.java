package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.Parts;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Opcodes;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.LoadedMethod;
import cortado.runtime.vm.Routine;

/** One walk over all of a method that can run, which writes its code for the frame of a {@link Plan}. */
final class Pass {
    private static final long CONSTANTS = Build.fieldOffset(LoadedMethod.class, "constants");

    final Plan plan;
    final Assembler assembler = new Assembler();
    final Operands stack;
    final Calls calls;
    final Numbers numbers;
    final Accesses accesses;

    /** Where the code has made its frame, and where it has saved the registers. */
    int frameMade;

    int registersSaved;

    private final LoadedMethod method;
    private final Conditions conditions;
    private final Translator translator;

    Pass(Plan plan) {
        this.plan = plan;
        method = plan.method;
        stack = new Operands(assembler, plan);
        calls = new Calls(assembler, stack, plan);
        numbers = new Numbers(assembler, stack, calls, plan);
        accesses = new Accesses(assembler, stack, calls, numbers);
        conditions = new Conditions(assembler, stack);
        translator = new Translator(this, method);
    }

    void run() {
        translator.moveTo(0);
        prologue();
        runFrom(0);
        for (int pc = 0; pc < plan.labels.length; pc++) {
            Label label = plan.labels[pc];
            if (label != null && label.kinds != null && label.offset < 0) {
                stack.begin(label);
                runFrom(instruction(pc));
                // That may have led to code which lies before it.
                pc = -1;
            }
        }
        calls.finish();
        assembler.finish();
    }

    /** Goes on for as long as control falls through to code that is not yet written. */
    private void runFrom(int pc) {
        for (; pc >= 0; pc = instruction(pc)) {
            Label label = plan.labels[pc];
            if (label != null) {
                stack.unlock();
                stack.settle(0, stack.size);
                stack.leadTo(label);
                if (label.offset >= 0) {
                    assembler.branch(JUMP, 0, 0, label);
                    return;
                }
                stack.begin(label);
            }
        }
    }

    /** Gives the offset of the instruction that control falls through to, or -1. */
    private int instruction(int pc) {
        int opcode = translator.moveTo(pc);
        int next = translator.next(pc);
        int following = next < plan.labels.length && plan.labels[next] == null ? method.owner.file.u1(method.body.start + next) : NOP;
        if (opcode >= LCMP && opcode < IFEQ && following >= IFEQ && following <= IFLE && Conditions.canJoin(opcode, following - IFEQ)) {
            Label label = approach(next, 2)[0];
            conditions.compareAs(opcode, following - IFEQ, label);
            stack.leadTo(label);
            return translator.next(next);
        } else if (opcode >= IFEQ && opcode < GOTO || opcode == IFNULL || opcode == IFNONNULL) {
            branch(opcode, pc);
            return next;
        } else if (opcode == GOTO || opcode == GOTO_W) {
            jump(pc);
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            choose(opcode, pc);
        } else if (opcode >= IRETURN && opcode <= Opcodes.RETURN) {
            translator.beforeReturn();
            epilogue();
        } else if (opcode == ATHROW) {
            accesses.checkNotNull(stack.peek(0));
            calls.callHelper(JitHelpers.raise(), 1, Kinds.VOID);
        } else {
            translator.instruction(pc);
            return next;
        }
        return -1;
    }

    /** Polls if a branch may go back, and settles the operands below its own. Gives its labels. */
    private Label[] approach(int pc, int operands) {
        int[] targets = plan.targets(pc);
        Label[] labels = new Label[targets.length];
        boolean loops = false;
        for (int i = 0; i < labels.length; i++) {
            labels[i] = plan.labels[targets[i]];
            loops |= targets[i] <= pc;
        }
        if (loops && Parts.threads()) {
            Calls.Detour detour = calls.detour(JitHelpers.poll(), null, null);
            assembler.branch(BRANCH_UNLESS_STACK_ABOVE, JitHelpers.STACK_LIMIT, 0, detour.start);
            calls.rejoin(detour);
            stack.unlock();
        }
        stack.settle(0, stack.size - operands);
        return labels;
    }

    private void branch(int opcode, int pc) {
        if (opcode < IF_ICMPEQ || opcode >= IFNULL) {
            stack.push(Value.constant(stack.peek(0).kind, 0));
        }
        Local tested = opcode >= IFNULL ? stack.peek(1).local : null;
        Label label = approach(pc, 2)[0];
        conditions.compare(opcode >= IFNULL ? opcode - IFNULL : (opcode - IFEQ) % 6, label);
        long known = stack.notNull;
        long ifNotNull = tested == null ? known : known | tested.bit();
        stack.notNull = opcode == IFNONNULL ? ifNotNull : known;
        stack.leadTo(label);
        stack.notNull = opcode == IFNULL ? ifNotNull : known;
    }

    /** The poll of a loop is its jump back. */
    private void jump(int pc) {
        int target = plan.targets(pc)[0];
        stack.settle(0, stack.size);
        stack.leadTo(plan.labels[target]);
        if (target <= pc && Parts.threads()) {
            assembler.branch(BRANCH_IF_STACK_ABOVE, JitHelpers.STACK_LIMIT, 0, plan.labels[target]);
            calls.callHelper(JitHelpers.poll(), 0, Kinds.VOID);
        }
        assembler.branch(JUMP, 0, 0, plan.labels[target]);
    }

    private void choose(int opcode, int pc) {
        Label[] labels = approach(pc, 1);
        ClassFile file = method.owner.file;
        int table = method.body.start + switchOperands(pc);
        int[] keys = new int[labels.length - 1];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = opcode == TABLESWITCH ? file.s4(table + 4) + i : file.s4(table + 8 + 8 * i);
        }
        int key = stack.register(stack.pop());
        // No operand may have to be saved on just one of the paths.
        stack.vacateAll();
        conditions.search(key, keys, labels, 0, keys.length);
        for (Label label : labels) {
            stack.leadTo(label);
        }
    }

    /** No safepoint comes before the arguments are in their locals. */
    private void prologue() {
        assembler.emit(PROLOGUE + plan.size, 0, 0);
        frameMade = assembler.code.length;
        moveSavedRegisters(STORE_SLOT);
        registersSaved = assembler.code.length;
        Value cells = parameter(SECOND_PARAMETER, method.kinds.length > 0);
        Local constants = plan.find(Calls.CONSTANTS, Kinds.REFERENCE);
        initialize(constants, parameter(FIRST_PARAMETER, constants != null), (int) CONSTANTS);
        for (Local local = plan.locals; local != null; local = local.next) {
            int argument = 0;
            int index = 0;
            while (argument < method.kinds.length && index < local.index) {
                index += Kinds.slots(method.kinds[argument++]);
            }
            if (argument < method.kinds.length && index == local.index && method.kinds[argument] == local.kind) {
                initialize(local, cells, argument * Routine.CELL_BYTES);
            } else if (local.kind == Kinds.REFERENCE && local != constants) {
                stack.push(Value.constant(Kinds.REFERENCE, 0));
                stack.assign(local);
            }
        }
        stack.unlock();
        stack.destination = null;
        stack.notNull = method.is(Flags.STATIC) ? 0 : 1;
        if (plan.makesCalls) {
            Calls.Detour detour = calls.entryDetour(JitHelpers.stackOverflow());
            assembler.branch(BRANCH_UNLESS_STACK_ABOVE, JitHelpers.STACK_LIMIT, 0, detour.start);
            calls.rejoin(detour);
        }
    }

    private Value parameter(int stencil, boolean isUsed) {
        if (!isUsed) {
            return null;
        }
        int register = stack.temporary(WORD);
        assembler.emit(stencil, register, frameBytes(plan.size));
        return Value.inRegister(WORD, register);
    }

    /** Loads a local, unless it is null, from an offset from an address. */
    private void initialize(Local local, Value base, int offset) {
        if (local != null) {
            stack.destination = local;
            int result = stack.replace(0, local.kind, -1, -1);
            calls.access(LOAD + typeOf(local.kind), result, base.register, offset);
            int register = stack.peek(0).register;
            stack.assign(local);
            if (register >= 0) {
                stack.unlock(register);
            }
        }
    }

    private void epilogue() {
        if (JitHelpers.HAS_DELETION_BARRIER) {
            Value pointer = Value.inRegister(WORD, stack.temporary(WORD));
            assembler.emit(SLOT_ADDRESS, pointer.register, 0);
            Calls.Detour detour = calls.detour(JitHelpers.crossWatermark(), pointer, null);
            assembler.branch(BRANCH_UNLESS_STACK_BELOW, JitHelpers.WATERMARK, 0, detour.start);
            calls.rejoin(detour);
        }
        if (method.result != Kinds.VOID) {
            assembler.emit(Stencils.RETURN + typeOf(method.result), stack.operand(stack.peek(0)), 0);
        }
        moveSavedRegisters(LOAD_SLOT);
        assembler.emit(EPILOGUE + plan.size, 0, 0);
    }

    private void moveSavedRegisters(int stencil) {
        for (int register = plan.firstSaved; register < plan.endOfSaved; register++) {
            assembler.emit(stencil + WORD, register, plan.savedOffset + (register - plan.firstSaved) * WORD_BYTES);
        }
    }
}
