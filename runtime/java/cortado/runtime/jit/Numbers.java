package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.JitHelpers;
import cortado.runtime.vm.Arithmetic;
import cortado.runtime.vm.Kinds;

/** Writes arithmetic and conversions. What the CPU has no stencil for is left to the interpreter's routine. */
final class Numbers {
    private final Assembler assembler;
    private final Operands stack;
    private final Calls calls;
    private final Plan plan;

    Numbers(Assembler assembler, Operands stack, Calls calls, Plan plan) {
        this.assembler = assembler;
        this.stack = stack;
        this.calls = calls;
        this.plan = plan;
    }

    /** An opcode from {@code iadd} to {@code dcmpg}. */
    void compute(int opcode) {
        int count = Arithmetic.second(opcode) == Kinds.VOID ? 1 : 2;
        int kind = Arithmetic.result(opcode);
        boolean divides = opcode >= IDIV && opcode <= LREM && kind <= Kinds.LONG;
        Value first = stack.peek(count - 1);
        Value last = stack.peek(0);
        boolean mayFail = divides && !(last.isConstant && last.bits != 0);
        if (first.isConstant && last.isConstant && !mayFail) {
            long bits = Arithmetic.apply(opcode, first.bits, last.bits);
            stack.size -= count;
            stack.push(Value.constant(kind, Kinds.isWide(kind) ? bits : (int) bits));
            return;
        }
        int stencil = stencilOf(opcode);
        if (divides && kind == Kinds.INT && last.isConstant && canMultiplyFor((int) last.bits)) {
            divideByNumber(opcode, (int) stack.pop().bits);
        } else if (stencil < 0 || !has(stencil)) {
            callInterpreter(opcode, count, kind);
        } else if (count == 1) {
            unary(stencil, kind);
        } else if (mayFail) {
            Label failure = calls.failure(JitHelpers.divisionByZero(), null, null);
            assembler.branch(BRANCH_ON_ZERO + kind, stack.register(last), 0, failure);
            binary(stencil, kind);
        } else {
            computeWithTwo(opcode, stencil, kind);
        }
    }

    /** One of several operations that make up an instruction. All that is still needed is on the stack. */
    void step(int opcode) {
        stack.unlock();
        compute(opcode);
    }

    /** The same with a number as the second operand. */
    void step(int opcode, long number) {
        stack.push(Value.constant(Arithmetic.second(opcode), number));
        step(opcode);
    }

    /** Makes the top operand, an int, what a variable of a type would hold. */
    void narrow(char type) {
        int place = "BCS".indexOf(type);
        if (place >= 0) {
            compute(I2B + place);
        } else if (type == 'Z') {
            step(IAND, 1);
        }
    }

    void unary(int stencil, int kind) {
        Value value = stack.peek(0);
        int input = stack.operand(value);
        assembler.emit(stencil, stack.replace(1, kind, staysInMemory(value.kind) ? -1 : input, -1), input);
    }

    /** An operation on a register and any number. The number is loaded if no stencil has room for it. */
    void withNumber(int stencil, int result, int input, int number) {
        if (!assembler.tryEmit(stencil + WITH_NUMBER, result, input, number, 0, null)) {
            int other = stack.register(Value.constant(stencil - ADD & 1, number));
            assembler.emit(stencil, result, input, other);
            stack.unlock(other);
        }
    }

    private static int stencilOf(int opcode) {
        return opcode < ISHL ? ADD + opcode - IADD
                : opcode < IINC ? SHIFT_LEFT + 2 * (opcode - ISHL & ~1) + (opcode & 1)
                : opcode < I2B ? CONVERT + 4 * Arithmetic.first(opcode) + Arithmetic.result(opcode)
                : opcode < LCMP ? NARROW + opcode - I2B : -1;
    }

    private void computeWithTwo(int opcode, int stencil, int kind) {
        int operation = opcode < ISHL ? opcode - kind : opcode & ~1;
        boolean shifts = operation >= ISHL && operation < IAND;
        boolean commutes = operation == IADD || operation == IMUL || operation >= IAND;
        Value last = stack.peek(0);
        // The result may overwrite only the first input.
        if (commutes && (stack.peek(1).isConstant || last.local != null && last.local == stack.destination)) {
            stack.swap();
            last = stack.peek(0);
        }
        long number = operation == ISUB ? -last.bits : shifts ? last.bits & (kind == Kinds.LONG ? 63 : 31) : last.bits;
        boolean takesNumber = kind <= Kinds.LONG && (commutes || shifts || operation == ISUB);
        if (!last.isConstant || !takesNumber || number != (int) number) {
            binary(stencil, kind);
        } else if (shifts && number == 0) {
            stack.pop();
        } else if (operation == IMUL && number > 1 && (number & number - 1) == 0) {
            stack.pop();
            step(ISHL + kind, Long.numberOfTrailingZeros(number));
        } else if (!staysInMemory(kind)) {
            stack.pop();
            int input = stack.register(stack.peek(0));
            int result = stack.replace(1, kind, input, -1);
            withNumber(operation == ISUB ? ADD + kind : stencil, result, input, (int) number);
        } else if (shifts) {
            stack.pop();
            shiftHalves(stencil - kind, (int) number);
        } else {
            binary(stencil, kind);
        }
    }

    private static boolean canMultiplyFor(int divisor) {
        return divisor > 1 && (WORD == Kinds.LONG || (divisor & divisor - 1) == 0);
    }

    /** For an int, by shifts or by a reciprocal of 32 bits (Granlund and Montgomery, 1994, section 5). */
    private void divideByNumber(int opcode, int divisor) {
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(divisor - 1);
        stack.destination = null;
        if (opcode == IREM) {
            stack.duplicate();
        }
        stack.duplicate();
        step(ISHR, 31);
        if (divisor == 1 << bits) {
            step(IUSHR, Integer.SIZE - bits);
            step(IADD);
            step(ISHR, bits);
        } else {
            stack.swap();
            step(I2L);
            step(LMUL, (1L << 31 + bits) / divisor + 1);
            step(LSHR, 31 + bits);
            step(L2I);
            stack.swap();
            step(ISUB);
        }
        if (opcode == IREM) {
            step(IMUL, divisor);
            step(ISUB);
        }
    }

    private void binary(int stencil, int kind) {
        int first = stack.operand(stack.peek(1));
        int second = stack.operand(stack.peek(0));
        int secondKind = stack.peek(0).kind;
        int result = stack.replace(2, kind, first, second);
        // There may be no form for two inputs in one register.
        if (!assembler.tryEmit(stencil, result, first, second, 0, null)) {
            Unfit.unless(first == second && !staysInMemory(secondKind));
            assembler.emit(stencil, result, first, stack.operandBeside(Value.inRegister(secondKind, second), first));
        }
    }

    /** Shifts a long in memory by 1 to 63 places. Bits move from the trailing half into the leading one. */
    private void shiftHalves(int shift, int count) {
        int from = stack.offset(stack.peek(0));
        int leadingHalf = shift == SHIFT_LEFT ? Operands.HIGH : Operands.LOW;
        int trailingHalf = 4 - leadingHalf;
        int leading = stack.temporary(Kinds.INT);
        int trailing = stack.temporary(Kinds.INT);
        assembler.emit(LOAD_SLOT, trailing, from + trailingHalf);
        if (count < 32) {
            int crossing = stack.temporary(Kinds.INT);
            assembler.emit(LOAD_SLOT, leading, from + leadingHalf);
            withNumber(shift == SHIFT_LEFT ? SHIFT_LEFT : SHIFT_RIGHT_UNSIGNED, leading, leading, count);
            withNumber(shift == SHIFT_LEFT ? SHIFT_RIGHT_UNSIGNED : SHIFT_LEFT, crossing, trailing, 32 - count);
            assembler.emit(OR, leading, leading, crossing);
            withNumber(shift, trailing, trailing, count);
        } else {
            if (count > 32) {
                withNumber(shift, leading, trailing, count - 32);
            } else {
                assembler.move(Kinds.INT, leading, trailing);
            }
            if (shift == SHIFT_RIGHT) {
                withNumber(shift, trailing, trailing, 31);
            } else {
                assembler.constant(Kinds.INT, trailing, 0);
            }
        }
        int to = stack.replace(1, Kinds.LONG, -1, -1);
        assembler.emit(STORE_SLOT, leading, to + leadingHalf);
        assembler.emit(STORE_SLOT, trailing, to + trailingHalf);
    }

    private void callInterpreter(int opcode, int count, int kind) {
        int first = stack.size - count;
        stack.settle(first, stack.size);
        stack.unlock();
        int cells = stack.temporary(WORD);
        assembler.emit(SLOT_ADDRESS, cells, plan.slot(first));
        stack.push(Value.inRegister(WORD, cells));
        if (opcode == LDIV || opcode == LREM) {
            calls.callHelper(opcode == LDIV ? JitHelpers.divideLongs() : JitHelpers.reduceLong(), 1, count, kind);
            return;
        }
        stack.push(Value.constant(Kinds.INT, JitHelpers.operation(opcode)));
        calls.callHelper(Kinds.isWide(kind) ? JitHelpers.computeLong() : JitHelpers.computeInt(), 2, count, kind);
    }
}
