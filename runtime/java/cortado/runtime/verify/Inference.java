package cortado.runtime.verify;

import cortado.runtime.classfile.Opcodes;
import cortado.runtime.verify.Frame.Subroutine;

/**
 * Verification by type inference, for classes without stack maps (JVMS 4.10.2).
 *
 * <p>Frames are kept where paths join, and merged until none changes. A subroutine is analysed once for all of its
 * callers. So that they do not lose their own locals to one another, a frame remembers which locals have been written
 * since each subroutine was entered, and {@code ret} takes the others from the frame at each {@code jsr}.
 */
final class Inference extends Analysis {
    private static final int NOWHERE = -1;

    /** Where blocks start. Each {@code jsr} and {@code ret} starts one, so that its frame is kept. */
    private final Bits starts;
    private Block[] blocks;
    /** No block before this one is pending. */
    private int firstPending;

    private static final class Block extends Frame {
        boolean isReached;
        boolean isPending;
        /** If it is a {@code jsr} that has been analysed: the subroutine, and the offset that it returns to. */
        Block callee;
        int returnPoint;
        /** If it starts a subroutine: the offset of its one {@code ret}. */
        int exit = NOWHERE;

        Block(int offset) {
            super(offset);
        }
    }

    Inference(Cursor code, Types types, Constraints constraints) {
        super(code, types, constraints);
        starts = new Bits(code.body.length + 1);
    }

    @Override
    void analyse() {
        findBlocks();
        reach(0);
        while (firstPending < blocks.length) {
            code.spend(1);
            Block block = blocks[firstPending++];
            if (block.isPending) {
                block.isPending = false;
                analyse(block);
            }
        }
    }

    private void findBlocks() {
        int count = markStart(0);
        char[] handlers = code.body.handlers;
        for (int row = 0; row < handlers.length; row += 4) {
            count += markStart(handlers[row + 2]);
        }
        for (int pc = 0; pc < code.body.length; pc = code.next) {
            code.moveTo(pc);
            for (int i = code.targetCount() - 1; i >= 0; i--) {
                count += markStart(code.target(i));
            }
            if (code.isJsr() || code.opcode == Opcodes.RET) {
                count += markStart(pc) + markStart(code.next);
            }
        }
        joins = blocks = new Block[count];
        for (int pc = 0, i = 0; i < count; pc++) {
            if (starts.has(pc)) {
                blocks[i++] = new Block(pc);
            }
        }
    }

    /** Gives how many blocks that adds. */
    private int markStart(int offset) {
        return starts.add(offset) ? 1 : 0;
    }

    private void analyse(Block block) {
        resume(block);
        for (int pc = block.offset; ; ) {
            code.moveTo(pc);
            step();
            if (code.isJsr()) {
                call(block, blocks[joinAt(code.target(0))]);
            } else if (code.opcode == Opcodes.RET) {
                returnFrom(block);
            }
            reachTargets();
            if (!code.fallsThrough()) {
                return;
            }
            pc = inCode(code.next);
            if (starts.has(pc)) {
                reach(pc);
                return;
            }
        }
    }

    private void call(Block caller, Block callee) {
        code.require(frame.subroutine(callee.offset) == null, "a subroutine calls itself");
        caller.callee = callee;
        caller.returnPoint = code.next;
        // What this caller gets back depends on its own frame, even if the subroutine's does not change.
        if (callee.exit != NOWHERE) {
            schedule(joinAt(callee.exit));
        }
        frame.subroutines = new Subroutine(callee.offset, new Bits(code.body.maxLocals), frame.subroutines);
    }

    private void returnFrom(Block ret) {
        // A return point may be this very block, whose frame would then change on the way.
        Frame exit = new Frame(ret.offset);
        exit.copy(frame);
        int address = exit.local(code.operand);
        Subroutine left = Types.kind(address) == Types.RETURN_ADDRESS ? exit.subroutine(Types.detail(address)) : null;
        code.require(left != null, "ret has no usable return address");
        Block callee = blocks[joinAt(left.entry)];
        code.require(callee.exit == NOWHERE || callee.exit == ret.offset, "a subroutine has a second ret");
        callee.exit = ret.offset;
        code.spend(blocks.length);
        for (Block caller : blocks) {
            if (caller.callee == callee) {
                resume(caller);
                takeResults(exit, left.written);
                reach(inCode(caller.returnPoint));
            }
        }
    }

    /** Changes a caller's frame by what its subroutine has done. */
    private void takeResults(Frame exit, Bits written) {
        code.spend(exit.depth);
        for (int slot = 0, cost = 1 + frame.nesting(); slot < code.body.maxLocals; slot++) {
            code.spend(cost);
            if (written.has(slot)) {
                if (slot > 0 && !written.has(slot - 1) && Types.isWide(frame.local(slot - 1))) {
                    frame.write(slot - 1, Types.TOP);
                }
                frame.write(slot, exit.local(slot));
            }
        }
        frame.copyStack(exit);
        frame.isThisUninitialized &= exit.isThisUninitialized;
    }

    /** Widens the frame at the target so that it also describes the one in hand. */
    @Override
    void reach(int target) {
        int index = joinAt(target);
        Block known = blocks[index];
        if (!known.isReached) {
            code.reserve(frame.size());
            known.copy(frame);
            known.isReached = true;
            schedule(index);
            return;
        }
        compareDepth(known);
        boolean changed = frame.isThisUninitialized && !known.isThisUninitialized;
        known.isThisUninitialized |= changed;
        for (int slot = 0; slot < known.depth; slot++) {
            int old = known.stack[slot];
            changed |= widen(known.stack, slot, frame.stack[slot]);
            if (known.stack[slot] == Types.TOP && old != frame.stack[slot]) {
                throw types.mismatch(about(known, Frame.STACK), slot, frame.stack[slot], old);
            }
        }
        for (int slot = 0; slot < known.localCount; slot++) {
            changed |= widen(known.locals, slot, frame.local(slot));
        }
        if (mergeSubroutines(known) || changed) {
            schedule(index);
        }
    }

    private boolean widen(int[] slots, int slot, int type) {
        int old = slots[slot];
        slots[slot] = types.merge(old, type);
        return slots[slot] != old;
    }

    /** Keeps those that both paths are in, with what either has written. It tells whether that is a change. */
    private boolean mergeSubroutines(Block known) {
        boolean changed = false;
        Subroutine rest = known.subroutines;
        known.subroutines = null;
        while (rest != null) {
            code.spend(frame.nesting());
            Subroutine own = rest;
            rest = own.next;
            Subroutine other = frame.subroutine(own.entry);
            changed |= other == null || own.written.addAll(other.written);
            if (other != null) {
                own.next = known.subroutines;
                known.subroutines = own;
            }
        }
        return changed;
    }

    private void schedule(int index) {
        blocks[index].isPending = true;
        firstPending = Math.min(firstPending, index);
    }
}
