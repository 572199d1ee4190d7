package cortado.runtime.verify;

import static cortado.runtime.classfile.Opcodes.*;

/** What type checking and type inference share while they go through one method. */
abstract class Analysis {
    final Cursor code;
    final Types types;
    final Constraints constraints;
    /** The frame before the instruction in hand. */
    final Frame frame = new Frame(0);
    /** The frames where paths join, in the order of their offsets. */
    Frame[] joins;

    private final Effects effects;
    /** The stack as a handler finds it. */
    private final int[] thrown = new int[1];
    /** Whether the locals have changed since the handlers last saw them. */
    private boolean areHandlersStale;

    Analysis(Cursor code, Types types, Constraints constraints) {
        this.code = code;
        this.types = types;
        this.constraints = constraints;
        effects = new Effects(code, types, frame);
    }

    /** Goes through the code, from the method's first frame. */
    abstract void analyse();

    /** Takes note that control can get to {@code target} with the frame in hand. */
    abstract void reach(int target);

    final void run() {
        char[] handlers = code.body.handlers;
        for (int row = 0; row < handlers.length; row += 4) {
            code.pc = handlers[row + 2];
            code.require(types.isAssignable(caught(row), types.throwable()), "a handler catches what cannot be thrown");
            code.require(code.body.maxStack > 0, "the stack overflows");
        }
        code.pc = 0;
        analyse();
    }

    private int caught(int row) {
        int index = code.body.handlers[row + 3];
        return index == 0 ? types.throwable() : types.classAt(index);
    }

    /** The place among the joins of the one at an offset, or -1. */
    final int joinAt(int offset) {
        for (int low = 0, high = joins.length; low < high; ) {
            int middle = low + high >> 1;
            if (joins[middle].offset == offset) {
                return middle;
            } else if (joins[middle].offset < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return -1;
    }

    /** Goes on from a stored frame. */
    final void resume(Frame stored) {
        code.spend(stored.size());
        frame.copy(stored);
        areHandlersStale = true;
    }

    /** Applies the instruction in hand to the frame, and reaches each handler that it may throw to. */
    final void step() {
        reachHandlers();
        boolean wasUninitialized = frame.isThisUninitialized;
        effects.apply();
        areHandlersStale = code.opcode >= ISTORE && code.opcode <= ASTORE || code.opcode == NEW;
        if (effects.isConstructorCall()) {
            // A constructor may throw before or after it has initialised its object. Neither lets the caller, if that
            // is a constructor too, return.
            boolean isUninitialized = frame.isThisUninitialized;
            frame.isThisUninitialized = wasUninitialized;
            areHandlersStale = true;
            reachHandlers();
            frame.isThisUninitialized = isUninitialized;
        }
    }

    final void reachTargets() {
        for (int i = 0, count = code.targetCount(); i < count; i++) {
            reach(code.target(i));
        }
    }

    /** Requires that control have an instruction to go on to. */
    final int inCode(int offset) {
        code.require(offset < code.body.length, "control runs past the end");
        return offset;
    }

    /** Requires that a stored frame have as much on its stack as the one in hand. */
    final void compareDepth(Frame stored) {
        code.spend(stored.size());
        if (stored.depth != frame.depth) {
            throw code.error(about(stored, "the stack has another depth"));
        }
    }

    static String about(Frame stored, String subject) {
        return "for the frame at " + stored.offset + ", " + subject;
    }

    private void reachHandlers() {
        char[] handlers = code.body.handlers;
        code.spend(1 + (handlers.length >> 2));
        int[] stack = frame.stack;
        int depth = frame.depth;
        frame.stack = thrown;
        frame.depth = 1;
        for (int row = 0, pc = code.pc; row < handlers.length; row += 4) {
            if (pc == handlers[row] || areHandlersStale && pc > handlers[row] && pc < handlers[row + 1]) {
                thrown[0] = caught(row);
                reach(handlers[row + 2]);
            }
        }
        frame.stack = stack;
        frame.depth = depth;
        areHandlersStale = false;
    }
}
