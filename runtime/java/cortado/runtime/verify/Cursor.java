package cortado.runtime.verify;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Code;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Opcodes;

/** The instruction in hand of one method. Errors name it, and the work on the method is counted here. */
final class Cursor {
    // Both count slots of frames. The largest methods of the JDK use under a thousandth of either.
    private static final int MOST_STEPS = 200_000_000;
    private static final int MOST_STORED_SLOTS = 16_000_000;

    final ClassFile file;
    final Member method;
    final Code body;

    int pc;
    /** The offset of the instruction that follows. */
    int next;
    /** The plain form: {@code iload} stands for {@code iload_0} and {@code wide iload} too. */
    int opcode;
    /** The first operand, unsigned: a local, a constant's index or a type of array. */
    int operand;

    private int steps;
    private int storedSlots;

    Cursor(ClassFile file, Member method) {
        this.file = file;
        this.method = method;
        body = method.code;
    }

    /** Decodes an instruction, which must have an opcode and enough bytes to tell its length. */
    void moveTo(int offset) {
        pc = offset;
        next = pc + Opcodes.length(file.bytes, body.start, pc);
        require(next <= body.length, "truncated instruction");
        opcode = u1(pc);
        if (opcode == WIDE) {
            opcode = u1(pc + 1);
            operand = u2(pc + 2);
        } else if (next > pc + 1) {
            operand = next == pc + 2 || opcode == IINC ? u1(pc + 1) : u2(pc + 1);
        } else if (opcode >= ILOAD_0 && opcode <= ALOAD_3) {
            expand(ILOAD, opcode - ILOAD_0);
        } else if (opcode >= ISTORE_0 && opcode <= ASTORE_3) {
            expand(ISTORE, opcode - ISTORE_0);
        }
    }

    private void expand(int family, int form) {
        opcode = family + (form >> 2);
        operand = form & 3;
    }

    int u1(int offset) {
        return file.u1(body.start + offset);
    }

    int u2(int offset) {
        return file.u2(body.start + offset);
    }

    int s4(int offset) {
        return file.s4(body.start + offset);
    }

    boolean isSwitch() {
        return opcode == TABLESWITCH || opcode == LOOKUPSWITCH;
    }

    boolean isJsr() {
        return opcode == JSR || opcode == JSR_W;
    }

    /** After a {@code jsr}, control gets to the next instruction only through a {@code ret}. */
    boolean fallsThrough() {
        return (opcode < GOTO || opcode > RETURN) && opcode != ATHROW && opcode < GOTO_W;
    }

    /** How many places the instruction can branch to. */
    int targetCount() {
        if (isSwitch()) {
            int table = next - switchOperands(pc);
            return opcode == TABLESWITCH ? (table >> 2) - 2 : table >> 3;
        }
        return opcode >= IFEQ && opcode <= JSR || opcode >= IFNULL ? 1 : 0;
    }

    /** A switch's default is its last. */
    int target(int index) {
        if (isSwitch()) {
            int entry = switchOperands(pc) + 12 + index * (opcode == TABLESWITCH ? 4 : 8);
            return pc + s4(entry < next ? entry : switchOperands(pc));
        }
        return pc + (opcode >= GOTO_W ? s4(pc + 1) : (short) operand);
    }

    void spend(int count) {
        steps += count;
        if (steps > MOST_STEPS || storedSlots > MOST_STORED_SLOTS) {
            throw new LinkageError(explain("past the limits of the verifier"));
        }
    }

    /** Counts the slots of a frame that is about to be kept. */
    void reserve(int slots) {
        storedSlots += slots;
        spend(slots);
    }

    void require(boolean condition, String problem) {
        if (!condition) {
            throw error(problem);
        }
    }

    VerifyError error(String problem) {
        return new VerifyError(explain(problem));
    }

    String explain(String problem) {
        return file.name + "." + method.name + method.descriptor + ", offset " + pc + ": " + problem;
    }
}
