package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.JitHelpers;
import cortado.runtime.classfile.ClassFile;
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

    private static final int DEEPEST_LOOP = 5;

    final LoadedMethod method;

    /** By offset in the bytecode. */
    final Label[] labels;

    /** Whether the frame is too small or too hopeful for the code of the last pass. */
    boolean isStale = true;

    Local locals;
    int slots;
    boolean makesCalls;

    /** The locals that are never null. */
    long alwaysNotNull;

    /** The registers from the first up to the end are saved, from an offset on. */
    final int firstSaved = at(TEMPORARIES) - at(SAVED_TEMPORARIES);

    int endOfSaved = at(TEMPORARIES);
    int savedOffset;

    /** An index among the sizes of frames. */
    int size;

    private final byte[] loopDepths;

    Plan(LoadedMethod method) {
        this.method = method;
        labels = new Label[method.body.length];
        loopDepths = new byte[labels.length];
        alwaysNotNull = method.is(Flags.STATIC) ? 0 : 1;
        ClassFile file = method.owner.file;
        for (int pc = 0, start = method.body.start; pc < labels.length; pc += length(file.bytes, start, pc)) {
            int opcode = file.u1(start + pc);
            int widened = opcode == WIDE ? file.u1(start + pc + 1) : opcode;
            Unfit.unless(widened != JSR && widened != RET && widened != JSR_W);
            for (int target : targets(pc)) {
                mark(target);
                for (int inside = target; inside <= pc; inside++) {
                    loopDepths[inside] = (byte) Math.min(loopDepths[inside] + 1, DEEPEST_LOOP);
                }
            }
            if (opcode == ASTORE_0 || widened == ASTORE && (opcode == WIDE ? file.u2(start + pc + 2) : file.u1(start + pc + 1)) == 0) {
                alwaysNotNull = 0;
            }
        }
        for (int i = 2; i < method.body.handlers.length; i += 4) {
            mark(method.body.handlers[i]);
        }
    }

    /** Where an instruction may jump to. A switch has its default last. */
    int[] targets(int pc) {
        ClassFile file = method.owner.file;
        int at = method.body.start + pc;
        int opcode = file.u1(at);
        if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int table = method.body.start + switchOperands(pc);
            int[] targets = new int[1 + (opcode == LOOKUPSWITCH ? file.s4(table + 4) : file.s4(table + 8) - file.s4(table + 4) + 1)];
            for (int i = 0; i < targets.length; i++) {
                targets[i] = pc + file.s4(i == targets.length - 1 ? table : table + 12 + (opcode == LOOKUPSWITCH ? 8 : 4) * i);
            }
            return targets;
        }
        boolean isBranch = opcode >= IFEQ && opcode <= GOTO || opcode == IFNULL || opcode == IFNONNULL;
        return isBranch ? new int[] {pc + (short) file.u2(at + 1)} : opcode == GOTO_W ? new int[] {pc + file.s4(at + 1)} : new int[0];
    }

    /** Null unless the method uses it. */
    Local find(int index, int kind) {
        Local local = locals;
        while (local != null && (local.index != index || local.kind != kind)) {
            local = local.next;
        }
        return local;
    }

    /** Notes a use of a local by the instruction at an offset in the bytecode. */
    Local use(int index, int kind, int pc) {
        Local local = find(index, kind);
        if (local == null) {
            local = locals = new Local(index, kind, locals);
            isStale = true;
        }
        local.weight += 1 << 3 * loopDepths[pc];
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
        for (Label label : labels) {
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

    private void mark(int pc) {
        labels[pc] = labels[pc] != null ? labels[pc] : new Label();
    }
}
