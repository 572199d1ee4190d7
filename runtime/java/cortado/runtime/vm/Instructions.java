package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.Allocator;
import cortado.runtime.Failures;
import cortado.runtime.Parts;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Pool;

/** The instructions that are too rare or too long for the {@link Interpreter}'s own loop. */
@Unchecked
public final class Instructions {
    private Instructions() {}

    /** The bits of the number that an opcode from {@code lconst_0} to {@code dconst_1} pushes. */
    public static long constant(int opcode) {
        return switch (opcode) {
            case LCONST_1 -> 1;
            case FCONST_1 -> Float.floatToRawIntBits(1);
            case FCONST_2 -> Float.floatToRawIntBits(2);
            case DCONST_1 -> Double.doubleToRawLongBits(1);
            default -> 0;
        };
    }

    public static int constantKind(int opcode) {
        return opcode < FCONST_0 ? Kinds.LONG : opcode < DCONST_0 ? Kinds.FLOAT : Kinds.DOUBLE;
    }

    public static Object newArray(Class<?> type, int length) {
        if (length < 0) {
            Failures.arrayLength(length);
        }
        return Allocator.newArray(type, length);
    }

    /** A routine that does one instruction as the interpreter would, with the operands that a descriptor gives. */
    public static Routine asRoutine(LoadedMethod method, int pc, String descriptor) {
        return new Step(method, pc, descriptor);
    }

    /** Does one that goes on to the next, and gives the new top of the frame. */
    @NoStackCheck
    static int run(Links links, int pc, Stack stack, int sp) {
        ClassFile file = links.file;
        int opcode = file.u1(pc);
        switch (opcode) {
            case NOP -> {}
            case LCONST_0, LCONST_1, FCONST_0, FCONST_1, FCONST_2, DCONST_0, DCONST_1 -> {
                stack.set(sp, constantKind(opcode), constant(opcode));
                sp += Kinds.slots(constantKind(opcode));
            }
            case LDC, LDC_W, LDC2_W ->
                sp = pushConstant(links, opcode == LDC ? file.u1(pc + 1) : file.u2(pc + 1), stack, sp);
            case POP2 -> stack.clear(sp -= 2, sp + 2);
            case DUP_X1, DUP_X2, DUP2, DUP2_X1, DUP2_X2 -> {
                int copied = opcode < DUP2 ? 1 : 2;
                int passed = copied + (opcode - DUP) % 3;
                stack.copy(sp - passed, stack, sp - passed + copied, passed);
                if (passed > copied) {
                    stack.copy(sp, stack, sp - passed, copied);
                }
                sp += copied;
            }
            case SWAP -> {
                int number = stack.ints[sp - 1];
                Object reference = stack.references[sp - 1];
                stack.copy(sp - 2, stack, sp - 1, 1);
                stack.ints[sp - 2] = number;
                stack.references[sp - 2] = reference;
            }
            case NEWARRAY, ANEWARRAY -> {
                Object type = opcode == NEWARRAY ? ArrayClass.ofOperand(file.u1(pc + 1))
                        : ((ValueLink) links.get(file.u2(pc + 1), opcode)).value;
                Object array = newArray((Class<?>) type, stack.ints[sp - 1]);
                stack.references[sp - 1] = array;
            }
            case MULTIANEWARRAY -> {
                Class<?> type = (Class<?>) ((ValueLink) links.get(file.u2(pc + 1), CHECKCAST)).value;
                int[] lengths = new int[file.u1(pc + 3)];
                System.arraycopy(stack.ints, sp -= lengths.length, lengths, 0, lengths.length);
                Object array = Allocator.newArrays(type, lengths);
                stack.references[sp++] = array;
            }
            default -> sp = Arithmetic.run(opcode, stack, sp);
        }
        return sp;
    }

    /** The index has been checked. */
    @NoStackCheck
    static int element(int opcode, Object array, int index) {
        return opcode == FALOAD ? Float.floatToRawIntBits(((float[]) array)[index])
                : opcode == CALOAD ? ((char[]) array)[index] : ((short[]) array)[index];
    }

    /** The index, which has been checked, is in a slot, and the value follows it. */
    @NoStackCheck
    static void setElement(int opcode, Object array, Stack stack, int at) {
        int index = stack.ints[at];
        int value = stack.ints[at + 1];
        switch (opcode) {
            case BASTORE -> ((byte[]) array)[index] = (byte) (array.getClass() == boolean[].class ? value & 1 : value);
            case CASTORE -> ((char[]) array)[index] = (char) value;
            case SASTORE -> ((short[]) array)[index] = (short) value;
            case FASTORE -> ((float[]) array)[index] = Float.intBitsToFloat(value);
            case AASTORE -> {
                TypeChecks.checkStore(array, stack.references[at + 1]);
                ((Object[]) array)[index] = stack.references[at + 1];
                stack.references[at + 1] = null;
            }
            default -> ((long[]) array)[index] = Stack.getLong(stack.ints, at + 1);
        }
    }

    /** The load or store that follows a {@code wide}. Gives the new top of the frame. */
    @NoStackCheck
    static int moveLocal(int opcode, Stack stack, int local, int sp) {
        int slots = Kinds.slots(opcode - (opcode < ISTORE ? ILOAD : ISTORE));
        if (opcode < ISTORE) {
            stack.copy(local, stack, sp, slots);
            return sp + slots;
        }
        stack.copy(sp - slots, stack, local, slots);
        stack.clear(sp - slots, sp);
        return sp - slots;
    }

    /** How far a switch jumps. */
    @NoStackCheck
    static int choose(LoadedMethod method, int pc, int key) {
        ClassFile file = method.owner.file;
        int at = method.body.start + switchOperands(pc - method.body.start);
        if (file.u1(pc) == TABLESWITCH) {
            int low = file.s4(at + 4);
            return file.s4(key < low || key > file.s4(at + 8) ? at : at + 12 + 4 * (key - low));
        }
        for (int low = 0, high = file.s4(at + 4); low < high; ) {
            int middle = low + high >>> 1;
            int label = file.s4(at + 8 + 8 * middle);
            if (label == key) {
                return file.s4(at + 12 + 8 * middle);
            } else if (label < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return file.s4(at);
    }

    @NoStackCheck
    private static int pushConstant(Links links, int index, Stack stack, int sp) {
        int kind = links.kindOf(index);
        if (kind != Kinds.REFERENCE && links.file.pool.tag(index) != Pool.DYNAMIC) {
            stack.set(sp, kind, links.bits(index));
            return sp + Kinds.slots(kind);
        }
        Object value = ((ValueLink) links.get(index, LDC)).value;
        if (kind == Kinds.REFERENCE) {
            stack.references[sp] = value;
        } else if (Parts.loadedHandles()) {
            stack.set(sp, kind, Boxed.bits(value));
        }
        return sp + Kinds.slots(kind);
    }

    private static final class Step extends Routine {
        private final LoadedMethod method;
        private final int pc;

        Step(LoadedMethod method, int pc, String descriptor) {
            super(descriptor);
            this.method = method;
            this.pc = pc;
        }

        @Override
        void run(Stack stack, int base) {
            Links links = method.owner.links;
            int opcode = links.file.u1(pc);
            if (opcode < GETSTATIC || opcode > INVOKEDYNAMIC) {
                Instructions.run(links, pc, stack, base + slots);
                return;
            }
            links.get(links.file.u2(pc + 1), opcode == INVOKEDYNAMIC ? -pc : method.keyOf(opcode)).run(stack, base);
        }
    }
}
