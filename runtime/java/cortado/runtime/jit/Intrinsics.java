package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.BRANCH;
import static cortado.runtime.jit.Stencils.SQUARE_ROOT;

import cortado.runtime.classfile.Descriptors;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Routine;

/** The methods of the class library that are shorter than their calls. */
final class Intrinsics {
    private Intrinsics() {}

    /** Tells whether it has written the call. */
    static boolean attempt(Pass pass, Routine routine) {
        if (routine.holder != Math.class) {
            boolean hasNoState = routine.holder == Object.class || routine.holder == Record.class;
            boolean isEmpty = hasNoState && routine.name.equals(Descriptors.CONSTRUCTOR);
            pass.stack.size -= isEmpty ? 1 : 0;
            return isEmpty;
        } else if (routine.name.equals("sqrt") && Stencils.has(SQUARE_ROOT + Kinds.DOUBLE)) {
            pass.numbers.unary(SQUARE_ROOT + Kinds.DOUBLE, Kinds.DOUBLE);
        } else if (routine.result != Kinds.INT) {
            return false;
        } else if (routine.name.equals("abs")) {
            absolute(pass.stack, pass.numbers);
        } else if (routine.name.equals("min")) {
            choose(pass.assembler, pass.stack, Conditions.LESS);
        } else if (routine.name.equals("max")) {
            choose(pass.assembler, pass.stack, Conditions.GREATER);
        } else {
            return false;
        }
        return true;
    }

    /** With {@code sign = x >> 31}, it is {@code (x + sign) ^ sign}. */
    private static void absolute(Operands stack, Numbers numbers) {
        stack.destination = null;
        stack.duplicate();
        numbers.step(ISHR, 31);
        stack.insert(stack.size - 2, stack.peek(0).copy());
        numbers.step(IADD);
        numbers.step(IXOR);
    }

    /** Keeps the first of two ints if a condition holds for them, and otherwise the second. */
    private static void choose(Assembler assembler, Operands stack, int condition) {
        int first = stack.register(stack.peek(1));
        int second = stack.operandBeside(stack.peek(0), first);
        int result = stack.replace(2, Kinds.INT, first, second);
        Label chosen = new Label();
        assembler.move(Kinds.INT, result, first);
        assembler.branch(BRANCH + 4 * condition, first, second, chosen);
        assembler.move(Kinds.INT, result, second);
        assembler.bind(chosen);
    }
}
