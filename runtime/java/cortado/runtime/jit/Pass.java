package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.LoadedMethod;
import cortado.runtime.vm.Routine;

/** One attempt at the code of a method, for the frame of a {@link Plan}. */
final class Pass {
    private static final long CONSTANTS = Build.fieldOffset(LoadedMethod.class, "constants");

    final Plan plan;
    final Assembler assembler = new Assembler();
    final Operands stack;
    final Calls calls;
    final Numbers numbers;
    final Accesses accesses;
    final Conditions conditions;

    /** How many more bytes of bytecode may be inlined. */
    int budget;

    /** Where the code has made its frame, and where it has saved the registers. */
    int frameMade;

    int registersSaved;

    private final LoadedMethod method;

    Pass(Plan plan, int budget) {
        this.budget = budget;
        this.plan = plan;
        method = plan.method;
        stack = new Operands(assembler, plan);
        calls = new Calls(assembler, stack, plan);
        numbers = new Numbers(assembler, stack, calls, plan);
        accesses = new Accesses(assembler, stack, calls, numbers);
        conditions = new Conditions(assembler, stack);
    }

    void run() {
        Translator translator = new Translator(this, plan.outline, null);
        translator.moveTo(0);
        prologue();
        new Flow(this, translator, new Value[0]).run();
        calls.finish();
        assembler.finish();
    }

    void epilogue() {
        if (JitHelpers.HAS_DELETION_BARRIER) {
            Value pointer = Value.inRegister(WORD, stack.temporary(WORD));
            assembler.emit(SLOT_ADDRESS, pointer.register, 0);
            Calls.Detour detour = calls.detour(JitHelpers.crossWatermark(), pointer, null);
            assembler.branch(BRANCH_UNLESS_STACK_BELOW, JitHelpers.WATERMARK, 0, detour.start);
            calls.rejoin(detour);
        }
        if (method.result != Kinds.VOID) {
            assembler.emit(RETURN + typeOf(method.result), stack.operand(stack.peek(0)), 0);
        }
        moveSavedRegisters(LOAD_SLOT);
        assembler.emit(EPILOGUE + plan.size, 0, 0);
    }

    /** No safepoint comes before the arguments are in their locals. */
    private void prologue() {
        assembler.emit(PROLOGUE + plan.size, 0, 0);
        frameMade = assembler.code.length;
        moveSavedRegisters(STORE_SLOT);
        registersSaved = assembler.code.length;
        Value cells = parameter(SECOND_PARAMETER, method.kinds.length > 0);
        Local constants = plan.find(Calls.CONSTANTS, Kinds.REFERENCE);
        initialize(constants, parameter(FIRST_PARAMETER, constants != null), (int) CONSTANTS, false);
        for (Local local = plan.locals; local != null; local = local.next) {
            int argument = 0;
            int index = 0;
            while (argument < method.kinds.length && index < local.index) {
                index += Kinds.slots(method.kinds[argument++]);
            }
            if (argument < method.kinds.length && index == local.index && method.kinds[argument] == local.kind) {
                initialize(local, cells, argument * Routine.CELL_BYTES, takesByteArray(argument));
            } else if (local.kind == Kinds.REFERENCE && local != constants) {
                stack.clear(local);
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

    private boolean takesByteArray(int argument) {
        int parameter = method.is(Flags.STATIC) ? argument : argument - 1;
        int at = 1;
        for (int i = 0; i < parameter; i++) {
            at = Descriptors.skip(method.descriptor, at);
        }
        return parameter >= 0 && method.descriptor.startsWith(Value.BYTE_ARRAY, at);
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
    private void initialize(Local local, Value base, int offset, boolean isByteArray) {
        if (local != null) {
            stack.destination = local;
            int result = stack.replace(0, local.kind, -1, -1);
            calls.access(LOAD + typeOf(local.kind), result, base.register, offset);
            int register = stack.peek(0).register;
            stack.peek(0).isByteArray = isByteArray;
            stack.assign(local);
            if (register >= 0) {
                stack.unlock(register);
            }
        }
    }

    private void moveSavedRegisters(int stencil) {
        for (int register = plan.firstSaved; register < plan.endOfSaved; register++) {
            assembler.emit(stencil + WORD, register, plan.savedOffset + (register - plan.firstSaved) * WORD_BYTES);
        }
    }
}
