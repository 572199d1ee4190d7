package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.JitHelpers;
import cortado.runtime.classfile.Flags;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.LoadedMethod;
import cortado.runtime.vm.Routine;

/**
 * What is known of a method from its bytecode and from earlier passes over it, and the frame that follows from that.
 * Passes repeat until one finds nothing new.
 *
 * <pre>
 * | the stencils' own | slots for operands | locals | padding | saved registers | return address |
 * </pre>
 */
final class Plan {
    /** A local that is used more than this is worth saving and restoring a register for. */
    private static final int LEAST_WEIGHT = 5;

    final LoadedMethod method;
    final Outline outline;

    /** Whether the frame is too small or too hopeful for the code of the last pass. */
    boolean isStale = true;

    Local locals;
    int slots;
    boolean makesCalls;

    /** The locals that are never null. */
    final long alwaysNotNull;

    /** The registers from the first up to the end are saved, from an offset on. */
    final int firstSaved = at(TEMPORARIES) - at(SAVED_TEMPORARIES);

    int endOfSaved = at(TEMPORARIES);
    int savedOffset;

    /** An index among the sizes of frames. */
    int size;

    Plan(LoadedMethod method) {
        this.method = method;
        outline = new Outline(method);
        alwaysNotNull = method.is(Flags.STATIC) ? 0 : ~outline.assigned & 1;
        Unfit.unless(!outline.hasSubroutines);
    }

    /** Null unless the method uses it. */
    Local find(int index, int kind) {
        Local local = locals;
        while (local != null && (local.index != index || local.kind != kind)) {
            local = local.next;
        }
        return local;
    }

    /** Notes a use of a local by an instruction. */
    Local use(int index, int kind, Position position) {
        Local local = find(index, kind);
        if (local == null) {
            local = locals = new Local(index, kind, locals);
            isStale = true;
        }
        local.weight += 1 << 3 * outline.loopDepths[position.outermostPc()];
        return local;
    }

    /** The offset of an operand's slot. */
    int slot(int index) {
        Unfit.unless(index < Long.SIZE);
        if (index >= slots) {
            slots = index + 1;
            isStale = true;
        }
        return at(FIRST_SLOT) + Routine.CELL_BYTES * index;
    }

    void noteCall() {
        isStale |= !makesCalls;
        makesCalls = true;
    }

    /** Lays the frame out for the next pass. */
    void revise() {
        int offset = at(FIRST_SLOT) + Routine.CELL_BYTES * slots;
        for (Local local = locals; local != null; local = local.next) {
            local.register = -1;
        }
        endOfSaved = at(TEMPORARIES);
        for (Local best; endOfSaved < at(TEMPORARIES) + at(VARIABLES) && (best = busiest()) != null; ) {
            best.register = endOfSaved++;
        }
        for (Local local = locals; local != null; local = local.next) {
            local.offset = offset;
            local.weight = 0;
            offset += local.register < 0 ? Routine.CELL_BYTES : 0;
        }
        int above = (endOfSaved - firstSaved) * WORD_BYTES + at(ABOVE_SAVED);
        for (size = 0; frameBytes(size) < offset + above; size++) {
            Unfit.unless(size + 1 < FRAME_SIZES && frameBytes(size) < JitHelpers.LARGEST_FRAME);
        }
        savedOffset = frameBytes(size) - above;
        for (Label label : outline.labels) {
            if (label != null) {
                label.offset = -1;
                label.kinds = null;
            }
        }
        isStale = false;
    }

    private Local busiest() {
        Local best = null;
        for (Local local = locals; local != null; local = local.next) {
            boolean fitsRegister = local.kind == Kinds.REFERENCE || local.kind <= WORD;
            if (fitsRegister && local.register < 0 && local.weight > (best == null ? LEAST_WEIGHT : best.weight)) {
                best = local;
            }
        }
        return best;
    }
}
