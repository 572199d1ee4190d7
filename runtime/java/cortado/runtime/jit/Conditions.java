package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.vm.Arithmetic;
import cortado.runtime.vm.Kinds;

/** Writes conditional branches. The operands below theirs are settled. */
final class Conditions {
    // In the order of the opcodes, in which each is next to its opposite.
    static final int EQUAL = 0;
    static final int NOT_EQUAL = 1;
    static final int LESS = 2;
    static final int AT_LEAST = 3;
    static final int GREATER = 4;
    static final int AT_MOST = 5;

    private final Assembler assembler;
    private final Operands stack;

    Conditions(Assembler assembler, Operands stack) {
        this.assembler = assembler;
        this.stack = stack;
    }

    /** Whether an instruction from {@code lcmp} to {@code dcmpg}, and what may be a branch after it, can be one. */
    static boolean canJoin(int comparison, int condition) {
        return condition >= EQUAL && condition <= AT_MOST
                && (has(joined(comparison, condition)) || condition == NOT_EQUAL && has(joined(comparison, EQUAL)));
    }

    /** Pops two ints or two references. */
    void compare(int condition, Label label) {
        int first = stack.register(stack.peek(1));
        Value second = stack.peek(0);
        int type = typeOf(second.kind);
        if (second.isConstant && (second.kind == Kinds.INT || second.bits == 0)) {
            stack.size -= 2;
            compareWith(condition, type, first, (int) second.bits, label);
        } else {
            assembler.branch(BRANCH + 4 * condition + type, first, stack.operandBeside(second, first), label);
            stack.size -= 2;
        }
    }

    /** Pops the operands of a comparison that {@link #canJoin} its branch. */
    void compareAs(int comparison, int condition, Label label) {
        int first = stack.operand(stack.peek(1));
        int second = stack.operandBeside(stack.peek(0), first);
        stack.size -= 2;
        if (has(joined(comparison, condition))) {
            assembler.branch(joined(comparison, condition), first, second, label);
            return;
        }
        Label equal = new Label();
        assembler.branch(joined(comparison, EQUAL), first, second, equal);
        assembler.branch(JUMP, 0, 0, label);
        assembler.bind(equal);
    }

    /** Goes to the label of the key in a register, among those in a range, or else to the last label. */
    void search(int register, int[] keys, Label[] labels, int start, int end) {
        while (end - start > 3) {
            int middle = start + end >>> 1;
            Label upper = new Label();
            compareWith(AT_LEAST, Kinds.INT, register, keys[middle], upper);
            search(register, keys, labels, start, middle);
            assembler.bind(upper);
            start = middle;
        }
        for (; start < end; start++) {
            compareWith(EQUAL, Kinds.INT, register, keys[start], labels[start]);
        }
        assembler.branch(JUMP, 0, 0, labels[keys.length]);
    }

    private void compareWith(int condition, int type, int register, int number, Label label) {
        // Some CPUs can only test for less than a number.
        if (condition >= GREATER && number != 0 && number != Integer.MAX_VALUE) {
            condition = condition == GREATER ? AT_LEAST : LESS;
            number++;
        }
        if (number == 0) {
            assembler.branch(BRANCH_ON_ZERO + 4 * condition + type, register, 0, label);
        } else if (!assembler.tryEmit(BRANCH_ON_NUMBER + condition, register, number, 0, 0, label)) {
            // The paths of a search part, so the number is not remembered.
            int other = stack.temporary(Kinds.INT);
            assembler.constant(Kinds.INT, other, number);
            assembler.branch(BRANCH + 4 * condition, register, other, label);
            stack.unlock(other);
        }
    }

    private static int joined(int comparison, int condition) {
        boolean nanIsGreater = comparison == FCMPG || comparison == DCMPG;
        boolean wantsGreater = condition == AT_LEAST || condition == GREATER;
        boolean takesNan = comparison != LCMP && condition >= LESS && wantsGreater == nanIsGreater;
        return (takesNan ? BRANCH_OR_UNORDERED : BRANCH) + 4 * condition + Arithmetic.first(comparison);
    }
}
