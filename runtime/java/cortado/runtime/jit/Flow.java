package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.BRANCH_IF_STACK_ABOVE;
import static cortado.runtime.jit.Stencils.BRANCH_UNLESS_STACK_ABOVE;
import static cortado.runtime.jit.Stencils.JUMP;

import cortado.runtime.JitHelpers;
import cortado.runtime.Parts;
import cortado.runtime.vm.Kinds;

/** Walks over all of one method that can run, and writes the instructions that pass control elsewhere. */
final class Flow {
    private final Pass pass;
    private final Assembler assembler;
    private final Operands stack;
    private final Translator translator;
    private final Outline outline;

    /** The operands below the method's own, which are the same at all its labels. */
    private final Value[] pinned;

    Flow(Pass pass, Translator translator, Value[] pinned) {
        this.pass = pass;
        this.translator = translator;
        this.pinned = pinned;
        assembler = pass.assembler;
        stack = pass.stack;
        outline = translator.outline;
    }

    /** If no branch goes back, the code comes out in the order of the bytecode. */
    void run() {
        runFrom(0);
        for (int pc = 0; pc < outline.labels.length; pc++) {
            Label label = outline.labels[pc];
            if (label != null && label.kinds != null && label.offset < 0) {
                stack.begin(label, pinned);
                runFrom(instruction(pc));
                // That may have led to code which lies before it.
                pc = -1;
            }
        }
    }

    /** Goes on for as long as control falls through to code that is not yet written. */
    private void runFrom(int pc) {
        for (; pc >= 0; pc = instruction(pc)) {
            Label label = outline.labels[pc];
            if (label != null) {
                stack.unlock();
                stack.settle(pinned.length, stack.size);
                stack.leadTo(label);
                if (label.offset >= 0) {
                    assembler.branch(JUMP, 0, 0, label);
                    return;
                }
                stack.begin(label, pinned);
            }
        }
    }

    /** Gives the offset of the instruction that control falls through to, or -1. */
    private int instruction(int pc) {
        int opcode = translator.moveTo(pc);
        int next = outline.next(pc);
        if (opcode >= LCMP && opcode < IFEQ && Conditions.canJoin(opcode, outline.following(pc) - IFEQ)) {
            Label label = approach(next, 2)[0];
            pass.conditions.compareAs(opcode, outline.following(pc) - IFEQ, label);
            assembler.offerDelaySlot();
            stack.leadTo(label);
            return outline.next(next);
        } else if (opcode >= IFEQ && opcode < GOTO || opcode == IFNULL || opcode == IFNONNULL) {
            branch(opcode, pc);
            return next;
        } else if (opcode == GOTO || opcode == GOTO_W) {
            jump(pc);
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            choose(pc);
        } else if (opcode >= IRETURN && opcode <= RETURN) {
            translator.leave(next == outline.labels.length);
        } else if (opcode == ATHROW) {
            pass.accesses.checkNotNull(stack.peek(0));
            pass.calls.callHelper(JitHelpers.raise(), 1, Kinds.VOID);
        } else {
            translator.instruction(opcode, pc);
            return next;
        }
        return -1;
    }

    /** Polls if a branch may go back, and settles the operands below its own. Gives its labels. */
    private Label[] approach(int pc, int operands) {
        int[] targets = outline.targets(pc);
        Label[] labels = new Label[targets.length];
        boolean loops = false;
        for (int i = 0; i < labels.length; i++) {
            labels[i] = outline.labels[targets[i]];
            loops |= targets[i] <= pc;
        }
        if (loops && Parts.threads()) {
            Calls.Detour detour = pass.calls.detour(JitHelpers.poll(), null, null);
            assembler.branch(BRANCH_UNLESS_STACK_ABOVE, JitHelpers.STACK_LIMIT, 0, detour.start);
            pass.calls.rejoin(detour);
            stack.unlock();
        }
        stack.settle(pinned.length, stack.size - operands);
        return labels;
    }

    private void branch(int opcode, int pc) {
        if (opcode < IF_ICMPEQ || opcode >= IFNULL) {
            stack.push(Value.constant(stack.peek(0).kind, 0));
        }
        Local tested = opcode >= IFNULL ? stack.peek(1).local : null;
        Label label = approach(pc, 2)[0];
        pass.conditions.compare(opcode >= IFNULL ? opcode - IFNULL : (opcode - IFEQ) % 6, label);
        assembler.offerDelaySlot();
        long known = stack.notNull;
        long ifNotNull = tested == null ? known : known | tested.bit();
        stack.notNull = opcode == IFNONNULL ? ifNotNull : known;
        stack.leadTo(label);
        stack.notNull = opcode == IFNULL ? ifNotNull : known;
    }

    /** The poll of a loop is its jump back. */
    private void jump(int pc) {
        int target = outline.targets(pc)[0];
        Label label = outline.labels[target];
        stack.settle(pinned.length, stack.size);
        stack.leadTo(label);
        if (target <= pc && Parts.threads()) {
            assembler.branch(BRANCH_IF_STACK_ABOVE, JitHelpers.STACK_LIMIT, 0, label);
            pass.calls.callHelper(JitHelpers.poll(), 0, Kinds.VOID);
        }
        assembler.branch(JUMP, 0, 0, label);
    }

    private void choose(int pc) {
        Label[] labels = approach(pc, 1);
        int key = stack.popToRegister();
        // No operand may have to be saved on just one of the paths.
        stack.vacateAll();
        pass.conditions.search(key, outline.keys(pc, labels.length - 1), labels, 0, labels.length - 1);
        for (Label label : labels) {
            stack.leadTo(label);
        }
    }
}
