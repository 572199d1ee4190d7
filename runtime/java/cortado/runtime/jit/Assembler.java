package cortado.runtime.jit;

import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.vm.Kinds;

/** Copies stencils, and patches their operands in. */
final class Assembler {
    /** Every branch reaches this far. */
    private static final int LONGEST_CODE = 32000;

    // A form, and its flags.
    private static final int FLAGS = 1;
    private static final int CODE_LENGTH = 2;
    private static final int CODE = 3;
    private static final int APART = 1;
    private static final int IN_PLACE = 2;
    private static final int ALIGNED = 4;
    private static final int FITS_DELAY_SLOT = 8;
    private static final int HAS_DELAY_SLOT = 16;

    // A hole, and what its first byte says.
    private static final int RUN_COUNT = 2;
    private static final int RUNS = 3;
    private static final int REGISTER = 0x80;
    private static final int SIGNED = 0x40;

    final Bytes code = new Bytes();

    /** Set for one stencil, if that is a load which cannot fail on any path. */
    boolean isHarmless;

    private final int[] operands = new int[5];
    private Jump jumps;

    /** The length of the last instruction if a delay slot may take it, and the register that it may have written. */
    private int movable;

    private int movableResult;

    /** Whether the code ends in a delay slot that is empty, and whether the next instruction may take that. */
    private boolean hasEmptySlot;

    private boolean offersSlot;

    static boolean hasDelaySlots() {
        return (at(start(BRANCH_IF_OUTSIDE) + FLAGS) & HAS_DELAY_SLOT) != 0;
    }

    void emit(int stencil, int first, int second) {
        emit(stencil, first, second, 0, 0);
    }

    void emit(int stencil, int first, int second, int third) {
        emit(stencil, first, second, third, 0);
    }

    void emit(int stencil, int first, int second, int third, int fourth) {
        Unfit.unless(tryEmit(stencil, first, second, third, fourth, null));
    }

    void branch(int stencil, int first, int second, Label label) {
        Unfit.unless(tryEmit(stencil, first, second, 0, 0, label));
    }

    /**
     * Tells whether the stencil has a form for these operands. A result may be in the register of the first input, but
     * in no other's.
     */
    boolean tryEmit(int stencil, int first, int second, int third, int fourth, Label label) {
        operands[0] = first;
        operands[1] = second;
        operands[2] = third;
        operands[3] = fourth;
        boolean isTemporary = first < at(TEMPORARIES) || first >= FIRST_FLOAT;
        boolean mayRunEarly = (isHarmless || stencil < STORE_SLOT) && isTemporary;
        isHarmless = false;
        for (int form = start(stencil); form < start(stencil + 1); form += at(form)) {
            if ((at(form + FLAGS) & (first == second ? IN_PLACE : APART)) != 0 && fits(form)) {
                boolean takesSlot = offersSlot && mayRunEarly && (at(form + FLAGS) & FITS_DELAY_SLOT) != 0;
                code.length -= takesSlot ? at(form + CODE_LENGTH) : 0;
                write(form, label);
                movable = takesSlot ? 0 : movable;
                return true;
            }
        }
        return false;
    }

    void move(int kind, int to, int from) {
        if (to != from) {
            emit(MOVE + (typeOf(kind) == Kinds.INT ? WORD : typeOf(kind)), to, from);
        }
    }

    /** Puts an int, or a long if that is a word, in a register. */
    void constant(int kind, int to, long bits) {
        if (typeOf(kind) == Kinds.LONG && bits >>> 32 != 0) {
            emit(CONSTANT + Kinds.LONG, to, (int) bits, (int) (bits >> 32));
        } else {
            emit(CONSTANT, to, (int) bits);
        }
    }

    void bind(Label label) {
        label.offset = code.length;
        movable = 0;
        hasEmptySlot = offersSlot = false;
    }

    /** After a branch to code that needs no temporary. The next result may then be computed on both paths. */
    void offerDelaySlot() {
        offersSlot = hasEmptySlot;
    }

    /** Patches the branches, once all labels are bound. */
    void finish() {
        for (Jump jump = jumps; jump != null; jump = jump.earlier) {
            patch(jump.start, jump.hole, jump.label.offset - jump.start - at(jump.hole + 1));
        }
    }

    private boolean fits(int form) {
        for (int hole = firstHole(form), i = 0; hole < form + at(form); hole = nextHole(hole), i++) {
            if (!fits(at(hole), at(hole + 1), operands[i])) {
                return false;
            }
        }
        return true;
    }

    /** Whether a hole that starts with these two bytes takes an operand. */
    private static boolean fits(int domain, int detail, int value) {
        if (domain >= REGISTER) {
            return ((domain << 8 | detail) >> (value & 15) & 1) != 0;
        }
        int unused = 32 - (domain & SIGNED - 1);
        int kept = domain >= SIGNED ? value << unused >> unused : value << unused >>> unused;
        return domain == 0 || value == kept >> detail << detail;
    }

    private void write(int form, Label label) {
        int flags = at(form + FLAGS);
        while ((flags & ALIGNED) != 0 && code.length % 4 != 0) {
            write(start(PADDING), null);
        }
        boolean isIndependent = operands[0] != movableResult && operands[1] != movableResult;
        int delayed = (flags & HAS_DELAY_SLOT) != 0 && isIndependent ? movable : 0;
        code.length -= delayed;
        int start = code.length;
        int instruction = 0;
        for (int i = delayed; --i >= 0; ) {
            instruction = instruction << 8 | code.array[start + i] & 0xff;
        }
        for (int i = 0; i < at(form + CODE_LENGTH); i++) {
            code.add(at(form + CODE + i));
        }
        for (int hole = firstHole(form), i = 0; hole < form + at(form); hole = nextHole(hole), i++) {
            if (at(hole) == 0) {
                jumps = new Jump(start, hole, label, jumps);
            } else {
                patch(start, hole, at(hole) >= REGISTER ? at(REGISTER_NUMBERS + operands[i]) : operands[i]);
            }
        }
        hasEmptySlot = (flags & HAS_DELAY_SLOT) != 0 && delayed == 0;
        offersSlot = false;
        for (; delayed > 0; delayed--, instruction >>= 8) {
            code.array[code.length - delayed] = (byte) instruction;
        }
        movable = (flags & FITS_DELAY_SLOT) != 0 ? code.length - start : 0;
        movableResult = operands[0];
        Unfit.unless(code.length < LONGEST_CODE);
    }

    private void patch(int start, int hole, int value) {
        for (int run = hole + RUNS; run < nextHole(hole); run += 3) {
            code.array[start + at(run)] ^= (byte) (value >> (at(run + 1) >> 3) << (at(run + 1) & 7) & at(run + 2));
        }
    }

    private static int firstHole(int form) {
        return form + CODE + at(form + CODE_LENGTH);
    }

    private static int nextHole(int hole) {
        return hole + RUNS + 3 * at(hole + RUN_COUNT);
    }

    private static final class Jump {
        final int start;
        final int hole;
        final Label label;
        final Jump earlier;

        Jump(int start, int hole, Label label, Jump earlier) {
            this.start = start;
            this.hole = hole;
            this.label = label;
            this.earlier = earlier;
        }
    }
}
