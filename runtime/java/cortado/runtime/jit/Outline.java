package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.vm.LoadedMethod;

/** What one look at a method's bytecode tells: where it branches and loops, and which locals it assigns. */
final class Outline {
    private static final int DEEPEST_LOOP = 5;

    final LoadedMethod method;

    /** Both are by offset in the bytecode. */
    final Label[] labels;

    final byte[] loopDepths;

    /** A bit for each local that it may assign, by the index modulo 64. */
    long assigned;

    /** Whether it only goes on to the next instruction, until it returns. */
    boolean isStraight = true;

    boolean loops;
    boolean locks;
    boolean hasSubroutines;

    private final ClassFile file;

    Outline(LoadedMethod method) {
        this.method = method;
        file = method.owner.file;
        labels = new Label[method.body.length];
        loopDepths = new byte[labels.length];
        for (int pc = 0; pc < labels.length; pc = next(pc)) {
            int opcode = opcodeAt(pc);
            hasSubroutines |= opcode == JSR || opcode == RET || opcode == JSR_W;
            locks |= opcode == MONITORENTER || opcode == MONITOREXIT;
            isStraight &= opcode != ATHROW;
            assigned |= opcode == IINC || isStore(opcode) ? 1L << localAt(pc) : 0;
            for (int target : targets(pc)) {
                mark(target);
                for (int inside = target; inside <= pc; inside++) {
                    loopDepths[inside] = (byte) Math.min(loopDepths[inside] + 1, DEEPEST_LOOP);
                    loops = true;
                }
            }
        }
        for (int i = 2; i < method.body.handlers.length; i += 4) {
            mark(method.body.handlers[i]);
        }
    }

    static boolean isStore(int opcode) {
        return opcode >= ISTORE && opcode < IASTORE;
    }

    /** The kind of local that a load or a store names. */
    static int kindOf(int opcode) {
        int load = asLoad(opcode);
        return load < ILOAD_0 ? load - ILOAD : load - ILOAD_0 >> 2;
    }

    /** It looks past a {@code wide}. */
    int opcodeAt(int pc) {
        int at = method.body.start + pc;
        return file.u1(file.u1(at) == WIDE ? at + 1 : at);
    }

    int next(int pc) {
        return pc + length(file.bytes, method.body.start, pc);
    }

    /** The opcode after an instruction, if control comes there in no other way; else that of {@code nop}. */
    int following(int pc) {
        int next = next(pc);
        return next < labels.length && labels[next] == null ? opcodeAt(next) : NOP;
    }

    /** The local that an instruction names, or -1. */
    int localAt(int pc) {
        int at = method.body.start + pc;
        int opcode = file.u1(at);
        int load = asLoad(opcode);
        return opcode == WIDE ? file.u2(at + 2)
                : opcode == IINC || load >= ILOAD && load < ILOAD_0 ? file.u1(at + 1)
                : load >= ILOAD_0 && load < IALOAD ? load - ILOAD_0 & 3 : -1;
    }

    /** Where an instruction may jump to. A switch has its default last. */
    int[] targets(int pc) {
        int at = method.body.start + pc;
        int opcode = file.u1(at);
        if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int table = method.body.start + switchOperands(pc);
            int cases = opcode == LOOKUPSWITCH ? file.s4(table + 4) : file.s4(table + 8) - file.s4(table + 4) + 1;
            int[] targets = new int[cases + 1];
            for (int i = 0; i <= cases; i++) {
                targets[i] = pc + file.s4(i == cases ? table : table + 12 + (opcode == LOOKUPSWITCH ? 8 : 4) * i);
            }
            return targets;
        } else if (opcode >= IFEQ && opcode <= GOTO || opcode == IFNULL || opcode == IFNONNULL) {
            return new int[] {pc + (short) file.u2(at + 1)};
        }
        return opcode == GOTO_W ? new int[] {pc + file.s4(at + 1)} : new int[0];
    }

    /** Those of a switch, in the order of its targets. */
    int[] keys(int pc, int count) {
        int table = method.body.start + switchOperands(pc);
        int[] keys = new int[count];
        for (int i = 0; i < count; i++) {
            keys[i] = opcodeAt(pc) == TABLESWITCH ? file.s4(table + 4) + i : file.s4(table + 8 + 8 * i);
        }
        return keys;
    }

    private static int asLoad(int opcode) {
        return isStore(opcode) ? opcode - (ISTORE - ILOAD) : opcode;
    }

    private void mark(int pc) {
        labels[pc] = labels[pc] != null ? labels[pc] : new Label();
        isStraight = false;
    }
}
