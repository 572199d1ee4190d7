package cortado.runtime.verify;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.classfile.Attributes;
import cortado.runtime.classfile.Code;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Pool;
import cortado.runtime.classfile.Versions;

/** Finds the instructions of a method, and checks what needs no types (JVMS 4.9.1). */
final class Constraints {
    /** The arrays that {@code newarray} makes, from its operand {@link #FIRST_ARRAY_TYPE}. */
    static final String[] ARRAY_TYPES = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    static final int FIRST_ARRAY_TYPE = 4;

    private static final int MOST_CASES = 0xffff / 4;
    private static final String BAD_OPERAND = "bad operand";

    private final Cursor code;
    private final Pool pool;
    private final int major;
    private final int length;
    private final boolean hasStackMaps;
    private final Bits starts;

    Constraints(Cursor code, boolean hasStackMaps) {
        this.code = code;
        this.hasStackMaps = hasStackMaps;
        pool = code.file.pool;
        major = code.file.major;
        length = code.body.length;
        starts = new Bits(length);
    }

    boolean isStart(int offset) {
        return offset >= 0 && offset < length && starts.has(offset);
    }

    void check() {
        for (int pc = 0; pc < length; pc = code.next) {
            code.pc = pc;
            checkLength(pc);
            code.moveTo(pc);
            checkOperands();
            starts.add(pc);
        }
        for (int pc = 0; pc < length; pc = code.next) {
            code.moveTo(pc);
            for (int i = code.targetCount() - 1; i >= 0; i--) {
                code.require(isStart(code.target(i)), "branch to no instruction");
            }
        }
        char[] handlers = code.body.handlers;
        for (int row = 0; row < handlers.length; row += 4) {
            code.require(isRange(handlers[row], handlers[row + 1]) && isStart(handlers[row + 2]), "misaligned handler");
        }
        for (int table = 0; hasStackMaps && (table = code.body.attribute(Attributes.VARIABLES, table)) != 0; ) {
            for (int row = table + 2; row < Attributes.end(pool, table); row += Code.VARIABLE_BYTES) {
                int start = code.file.u2(row);
                code.require(isRange(start, start + code.file.u2(row + 2)), "misaligned variable");
            }
        }
    }

    /** An error that follows names the range's start. */
    private boolean isRange(int start, int end) {
        code.pc = start;
        return isStart(start) && (end == length || isStart(end));
    }

    /** Makes sure that the instruction has a length, so that the cursor can move to it. */
    private void checkLength(int pc) {
        int opcode = code.u1(pc);
        code.require(opcode <= JSR_W, "bad opcode");
        if (opcode == WIDE) {
            code.require(pc + 1 < length && localSlots(code.u1(pc + 1)) != 0, "bad opcode");
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int at = switchOperands(pc);
            code.require(at + (opcode == TABLESWITCH ? 12 : 8) <= length, "truncated instruction");
            int low = opcode == TABLESWITCH ? code.s4(at + 4) : 0;
            int high = code.s4(opcode == TABLESWITCH ? at + 8 : at + 4);
            code.require(low <= high && high - low >= 0 && high - low <= MOST_CASES, "bad switch");
        }
    }

    /** How many slots the local takes that an instruction names, or 0 if it names none. */
    private static int localSlots(int opcode) {
        return switch (opcode) {
            case LLOAD, DLOAD, LSTORE, DSTORE -> 2;
            case ILOAD, FLOAD, ALOAD, ISTORE, FSTORE, ASTORE, IINC, RET -> 1;
            default -> 0;
        };
    }

    private void checkOperands() {
        int opcode = code.opcode;
        int operand = code.operand;
        int slots = localSlots(opcode);
        code.require(slots == 0 || operand + slots <= code.body.maxLocals, "local out of range");
        code.require(!hasStackMaps || opcode != RET && !code.isJsr(), "subroutine with stack maps");
        boolean isSound = switch (opcode) {
            case LDC, LDC_W, LDC2_W -> isLoadable(operand) && isWide(operand) == (opcode == LDC2_W);
            case TABLESWITCH, LOOKUPSWITCH -> isSoundSwitch();
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD ->
                    pool.tag(operand) == Pool.FIELD && dimensions(pool.memberClass(operand)) == 0;
            case INVOKEVIRTUAL -> isCallable(1 << Pool.METHOD);
            case INVOKESPECIAL, INVOKESTATIC -> isCallable(major >= Versions.JAVA_8 ? Pool.METHODS : 1 << Pool.METHOD);
            case INVOKEINTERFACE ->
                    isCallable(1 << Pool.INTERFACE_METHOD) && code.u2(code.pc + 3) == argumentSlots() << 8;
            case INVOKEDYNAMIC -> isCallable(1 << Pool.INVOKE_DYNAMIC) && code.u2(code.pc + 3) == 0;
            case NEW -> dimensions(operand) == 0;
            case NEWARRAY -> operand >= FIRST_ARRAY_TYPE && operand < FIRST_ARRAY_TYPE + ARRAY_TYPES.length;
            case ANEWARRAY -> dimensions(operand) < Descriptors.MOST_DIMENSIONS;
            case MULTIANEWARRAY -> code.u1(code.pc + 3) != 0 && code.u1(code.pc + 3) <= dimensions(operand);
            case CHECKCAST, INSTANCEOF -> pool.tag(operand) == Pool.CLASS;
            default -> true;
        };
        code.require(isSound, BAD_OPERAND);
    }

    private boolean isLoadable(int index) {
        return pool.is(index, Pool.LOADABLE) && (major >= Versions.JAVA_5 || pool.tag(index) != Pool.CLASS);
    }

    private boolean isWide(int index) {
        return pool.tag(index) == Pool.DYNAMIC
                ? Descriptors.slots(pool.memberType(index).charAt(0)) == 2
                : pool.is(index, 1 << Pool.LONG | 1 << Pool.DOUBLE);
    }

    /** Of the class at an index, which must be one. */
    private int dimensions(int index) {
        code.require(pool.tag(index) == Pool.CLASS, BAD_OPERAND);
        return Descriptors.dimensions(pool.className(index));
    }

    private boolean isCallable(int tags) {
        if (!pool.is(code.operand, tags)) {
            return false;
        }
        String name = pool.memberName(code.operand);
        return name.charAt(0) != '<' || code.opcode == INVOKESPECIAL && name.equals(Descriptors.CONSTRUCTOR);
    }

    private int argumentSlots() {
        String descriptor = pool.memberType(code.operand);
        code.spend(descriptor.length());
        return 1 + Descriptors.parameterSlots(descriptor);
    }

    private boolean isSoundSwitch() {
        int operands = switchOperands(code.pc);
        boolean isSound = true;
        for (int padding = code.pc + 1; padding < operands && major < Versions.JAVA_7; padding++) {
            isSound &= code.u1(padding) == 0;
        }
        for (int key = operands + 16; key < code.next && code.opcode == LOOKUPSWITCH; key += 8) {
            isSound &= code.s4(key - 8) < code.s4(key);
        }
        return isSound;
    }
}
