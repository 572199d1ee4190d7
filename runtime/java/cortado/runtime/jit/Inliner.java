package cortado.runtime.jit;

import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Build;
import cortado.runtime.classfile.Flags;
import cortado.runtime.vm.CallLink;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.LoadedMethod;

/**
 * Puts the body of a short method that has no loop in the place of one call. For a virtual call, the body serves the
 * receivers of exactly the method's class, and the others take the call. So no class that comes later makes it wrong.
 *
 * <p>If the method does not branch, its locals are operands of the caller. Otherwise they are locals, after the
 * caller's own.
 */
final class Inliner {
    /** The bytes of bytecode that one compiled method may take in. */
    static final int BUDGET = Build.IN_FIRMWARE ? 256 : 1536;

    private static final int LONGEST = 48;
    private static final int LONGEST_IN_LOOP = Build.IN_FIRMWARE ? LONGEST : 112;
    private static final int DEEPEST = 4;
    private static final int MOST_OPERANDS = 24;

    final Position call;

    /** The index in the {@link Plan} of the method's local 0. */
    final int firstLocal;

    /** For each local, the operand that stands for it, or -1. */
    final int[] operands;

    private final Pass pass;
    private final Operands stack;
    private final Outline outline;
    private final LoadedMethod callee;

    /** How many operands lie below the arguments. */
    private final int floor;

    private final Label exit = new Label();

    /** Those operands as they are at the exit. It is null if there is only one way there. */
    private Value[] below;

    private Inliner(Pass pass, Outline outline, int firstLocal) {
        this.pass = pass;
        this.outline = outline;
        this.firstLocal = firstLocal;
        stack = pass.stack;
        call = pass.calls.position;
        callee = outline.method;
        floor = stack.size - callee.kinds.length;
        operands = new int[callee.body.maxLocals];
    }

    /** Tells whether it has written the call. Any receiver is known not to be null. */
    static boolean attempt(Pass pass, CallLink link, int firstLocal) {
        if (!(link.routine instanceof LoadedMethod callee) || !isWorthwhile(pass, callee)
                || link.place != CallLink.DIRECT && (callee.holder.accessFlags & Flags.ABSTRACT) != 0
                || link.place == CallLink.BY_SEARCH || !Resolver.tryLink(callee.owner)) {
            return false;
        }
        Outline outline = new Outline(callee);
        if (outline.loops || outline.locks || outline.hasSubroutines) {
            return false;
        }
        pass.budget -= callee.body.length;
        new Inliner(pass, outline, firstLocal).write(link);
        return true;
    }

    /** A return, with any result on top. */
    void leave(boolean isLast) {
        Value result = callee.result == Kinds.VOID ? null : stack.pop();
        stack.size = floor;
        if (result != null) {
            stack.push(result);
        }
        if (below == null) {
            return;
        } else if (staysInMemory(callee.result)) {
            stack.settle(floor, stack.size);
        } else if (result != null) {
            stack.load(resultRegister(), result);
        }
        exit.notNull &= stack.notNull;
        if (!isLast) {
            pass.assembler.branch(JUMP, 0, 0, exit);
        }
    }

    private static boolean isWorthwhile(Pass pass, LoadedMethod callee) {
        int depth = 0;
        for (Position outer = pass.calls.position; outer != null; outer = outer.outer) {
            if (outer.method == callee || ++depth > DEEPEST) {
                return false;
            }
        }
        boolean isInLoop = pass.plan.outline.loopDepths[pass.calls.position.outermostPc()] > 0;
        return callee.body.length <= Math.min(isInLoop ? LONGEST_IN_LOOP : LONGEST, pass.budget)
                && callee.body.handlers.length == 0 && !callee.is(Flags.SYNCHRONIZED)
                && pass.stack.size + callee.body.maxLocals <= MOST_OPERANDS && !Policy.isExcluded(callee);
    }

    private void write(CallLink link) {
        if (link.place != CallLink.DIRECT || !outline.isStraight) {
            below = stack.pin(floor);
        }
        if (link.place != CallLink.DIRECT) {
            callUnlessExact(link);
        }
        placeLocals();
        new Flow(pass, new Translator(pass, outline, this), outline.isStraight ? null : stack.pin(stack.size)).run();
        if (below != null) {
            join();
        }
    }

    private void callUnlessExact(CallLink link) {
        Label exact = new Label();
        stack.unlock();
        stack.push(stack.get(floor).copy());
        pass.calls.follow(0);
        stack.push(Calls.valueOf(callee.holder));
        pass.conditions.compare(Conditions.EQUAL, exact);
        Value[] state = stack.copy(stack.size);
        stack.unlock();
        pass.calls.call(link);
        leave(false);
        pass.assembler.bind(exact);
        stack.restore(state);
    }

    private void placeLocals() {
        for (int index = 0, argument = floor, nextArgument = 0; index < operands.length; index++) {
            operands[index] = -1;
            if (index == nextArgument && argument < floor + callee.kinds.length) {
                nextArgument += Kinds.slots(stack.get(argument).kind);
                placeArgument(index, argument++);
            } else if (outline.isStraight) {
                operands[index] = stack.size;
                stack.push(Value.constant(Kinds.INT, 0));
            }
        }
    }

    private void placeArgument(int index, int operand) {
        Value value = stack.get(operand);
        if (outline.isStraight || value.hasSource() && (outline.assigned >> index & 1) == 0) {
            operands[index] = operand;
            return;
        }
        stack.unlock();
        stack.set(operand, Value.constant(Kinds.INT, 0));
        stack.push(value);
        stack.assign(pass.plan.use(firstLocal + index, value.kind, call));
    }

    private void join() {
        pass.assembler.bind(exit);
        stack.restore(below);
        stack.notNull = exit.notNull;
        if (staysInMemory(callee.result)) {
            stack.push(Value.inSlot(callee.result, floor));
        } else if (callee.result != Kinds.VOID) {
            stack.push(Value.inRegister(callee.result, resultRegister()));
        }
        // What only the method's locals refer to is garbage now.
        for (int index = 0; index < operands.length; index++) {
            Local local = operands[index] < 0 ? pass.plan.find(firstLocal + index, Kinds.REFERENCE) : null;
            if (local != null) {
                stack.clear(local);
            }
        }
    }

    /** No operand has a temporary at the exit, so the first will do. */
    private int resultRegister() {
        return typeOf(callee.result) >= Kinds.FLOAT ? FIRST_FLOAT : 0;
    }
}
