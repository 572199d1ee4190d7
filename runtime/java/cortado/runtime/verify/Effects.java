package cortado.runtime.verify;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Pool;

/** What each instruction requires of a frame, and leaves in it (JVMS 4.10.1.9). */
final class Effects {
    /** In the order of the opcodes of a family such as {@code iload} to {@code aload}. */
    private static final byte[] KINDS = {Types.INT, Types.LONG, Types.FLOAT, Types.DOUBLE, Types.ANY_REFERENCE};
    /** Likewise from {@code iaload} to {@code saload}. */
    private static final String[] ARRAYS = {"[I", "[J", "[F", "[D", "[Ljava/lang/Object;", "[B", "[C", "[S"};
    // From pop to swap: the slots on top, and those under them that a copy or a swap passes.
    private static final byte[] SLOTS_ON_TOP = {1, 2, 1, 1, 1, 2, 2, 2, 1};
    private static final byte[] SLOTS_UNDER = {0, 0, 0, 1, 2, 0, 1, 2, 1};
    private static final String UNDERFLOW = "the stack has too few values";

    private final Cursor code;
    private final ClassFile file;
    private final Pool pool;
    private final Types types;
    private final Frame frame;
    private final int result;

    /** Makes the empty frame the method's first. */
    Effects(Cursor code, Types types, Frame frame) {
        this.code = code;
        this.types = types;
        this.frame = frame;
        file = code.file;
        pool = file.pool;
        if ((code.method.flags & Flags.STATIC) == 0) {
            frame.isThisUninitialized = code.method.name.equals(Descriptors.CONSTRUCTOR) && types.own != Types.OBJECT;
            frame.write(0, frame.isThisUninitialized ? Types.UNINITIALIZED_THIS : types.own);
        }
        int[] signature = types.signature(code.method.descriptor);
        for (int slot = 0; slot < signature.length - 1; slot++) {
            frame.write(frame.localCount, signature[slot]);
        }
        result = signature[signature.length - 1];
    }

    /** Applies the instruction in hand. Where control goes next is for the caller to follow. */
    void apply() {
        int pushed = consume(code.opcode, code.operand);
        if (pushed != Types.TOP) {
            frame.push(pushed);
        }
        code.require(frame.depth <= code.body.maxStack, "the stack overflows");
    }

    boolean isConstructorCall() {
        return code.opcode == INVOKESPECIAL && memberName().equals(Descriptors.CONSTRUCTOR);
    }

    /** Does all but push the result, whose type it gives. */
    private int consume(int opcode, int operand) {
        switch (opcode) {
            case LDC, LDC_W, LDC2_W:
                return constant(operand);
            case ILOAD, LLOAD, FLOAD, DLOAD, ALOAD:
                return local(operand, KINDS[opcode - ILOAD]);
            case IALOAD, LALOAD, FALOAD, DALOAD, AALOAD, BALOAD, CALOAD, SALOAD:
                int array = popArray(ARRAYS[opcode - IALOAD]);
                if (opcode == AALOAD) {
                    return array == Types.NULL ? array : types.component(array);
                }
                return types.parse(ARRAYS[opcode - IALOAD], 1);
            case ISTORE, LSTORE, FSTORE, DSTORE, ASTORE:
                boolean isAddress = opcode == ASTORE && Types.kind(frame.peek()) == Types.RETURN_ADDRESS;
                code.spend(Math.max(operand - frame.localCount, 0) + frame.nesting());
                frame.store(operand, pop(isAddress ? frame.peek() : KINDS[opcode - ISTORE]));
                break;
            case IASTORE, LASTORE, FASTORE, DASTORE, AASTORE, BASTORE, CASTORE, SASTORE:
                pop(types.parse(ARRAYS[opcode - IASTORE], 1));
                popArray(ARRAYS[opcode - IASTORE]);
                break;
            case POP, POP2, DUP, DUP_X1, DUP_X2, DUP2, DUP2_X1, DUP2_X2, SWAP:
                shuffle(opcode, SLOTS_ON_TOP[opcode - POP], SLOTS_UNDER[opcode - POP]);
                break;
            case IINC:
                local(operand, Types.INT);
                break;
            case JSR, JSR_W:
                return Types.of(Types.RETURN_ADDRESS, code.target(0));
            case IRETURN, LRETURN, FRETURN, DRETURN, ARETURN, RETURN:
                leave(opcode);
                break;
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD:
                return useField(opcode, types.parse(memberType(), 0));
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC:
                return invoke(opcode, types.signature(memberType()));
            case NEW:
                return allocate(Types.of(Types.UNINITIALIZED, code.pc));
            case NEWARRAY:
                pop(Types.INT);
                return types.reference(Constraints.ARRAY_TYPES[operand - Constraints.FIRST_ARRAY_TYPE]);
            case ANEWARRAY:
                pop(Types.INT);
                return types.arrayOf(types.classAt(operand));
            case MULTIANEWARRAY:
                for (int lengths = code.u1(code.pc + 3); lengths > 0; lengths--) {
                    pop(Types.INT);
                }
                return types.classAt(operand);
            case ATHROW:
                pop(types.throwable());
                break;
            case CHECKCAST:
                pop(Types.OBJECT);
                return types.classAt(operand);
            default:
                int signature = Signatures.of(opcode);
                for (int rest = signature >> Signatures.TYPE_BITS; rest != 0; rest >>= Signatures.TYPE_BITS) {
                    pop(Types.kind(rest));
                }
                return Types.kind(signature);
        }
        return Types.TOP;
    }

    /** Pops a value of any width, and gives its type, which may be more precise. */
    private int pop(int wanted) {
        code.require(frame.depth > 0, UNDERFLOW);
        int found = frame.stack[--frame.depth];
        if (found == Types.TOP && Types.isWide(frame.peek())) {
            found = frame.stack[--frame.depth];
        }
        if (!types.isAssignable(found, wanted)) {
            throw types.mismatch(Frame.STACK, frame.depth, found, wanted);
        }
        return found;
    }

    private int local(int slot, int wanted) {
        int found = frame.local(slot);
        if (!types.isAssignable(found, wanted)) {
            throw types.mismatch(Frame.LOCAL, slot, found, wanted);
        }
        return found;
    }

    /** Pops an index and an array. The instructions for bytes also serve booleans. */
    private int popArray(String name) {
        pop(Types.INT);
        boolean holdsBooleans = name.charAt(1) == 'B' && frame.peek() == types.reference("[Z");
        return pop(holdsBooleans ? frame.peek() : types.reference(name));
    }

    private int constant(int index) {
        return switch (pool.tag(index)) {
            case Pool.INTEGER -> Types.INT;
            case Pool.FLOAT -> Types.FLOAT;
            case Pool.LONG -> Types.LONG;
            case Pool.DOUBLE -> Types.DOUBLE;
            case Pool.STRING -> types.reference("java/lang/String");
            case Pool.CLASS -> types.reference("java/lang/Class");
            case Pool.METHOD_TYPE -> types.reference("java/lang/invoke/MethodType");
            case Pool.METHOD_HANDLE -> types.reference("java/lang/invoke/MethodHandle");
            default -> types.parse(pool.memberType(index), 0);
        };
    }

    private void shuffle(int opcode, int top, int under) {
        int end = frame.depth;
        int start = end - top - under;
        code.require(start >= 0, UNDERFLOW);
        code.require(isWhole(start, under) && isWhole(end - top, top), "moves half of a value, or no usable one");
        if (opcode <= POP2) {
            frame.depth = start;
            return;
        }
        // Make room, move both groups up, and copy the top one into the gap. A swap then drops the original.
        frame.push(top == 2 ? Types.LONG : Types.INT);
        int[] stack = frame.stack;
        for (int slot = end + top - 1; slot >= start; slot--) {
            stack[slot] = stack[slot >= start + top ? slot - top : slot + top + under];
        }
        if (opcode == SWAP) {
            frame.depth = end;
        }
    }

    /** Whether a group of up to two slots holds only whole values. */
    private boolean isWhole(int start, int count) {
        int[] stack = frame.stack;
        return count == 0
                || count == 2 && Types.isWide(stack[start])
                || stack[start] != Types.TOP && stack[start + count - 1] != Types.TOP;
    }

    private void leave(int opcode) {
        code.require(!frame.isThisUninitialized, "a constructor returns before it has called another");
        boolean suits = opcode == RETURN ? result == Types.TOP : types.isAssignable(result, KINDS[opcode - IRETURN]);
        code.require(suits, "wrong kind of return");
        if (opcode != RETURN) {
            pop(result);
        }
    }

    /** An object from an earlier pass through this {@code new} must not pass for the one that is made now. */
    private int allocate(int type) {
        code.require(!Frame.contains(frame.stack, frame.depth, type), "the last object of this new is uninitialised");
        replace(type, Types.TOP);
        return type;
    }

    private void replace(int old, int type) {
        code.spend(frame.size() + frame.localCount * frame.nesting());
        frame.replace(old, type);
    }

    /** The class that the member in hand is named through. */
    private int holder() {
        return types.classAt(pool.memberClass(code.operand));
    }

    private String memberName() {
        return pool.memberName(code.operand);
    }

    private String memberType() {
        return pool.memberType(code.operand);
    }

    private int useField(int opcode, int type) {
        boolean isPut = opcode == PUTSTATIC || opcode == PUTFIELD;
        if (isPut) {
            pop(type);
        }
        if (opcode == PUTFIELD && frame.peek() == Types.UNINITIALIZED_THIS && isOwnField()) {
            // A constructor may set its class's own fields before it calls another.
            frame.depth--;
        } else if (opcode >= GETFIELD) {
            checkProtected(pop(holder()));
        }
        return isPut ? Types.TOP : type;
    }

    private boolean isOwnField() {
        code.spend(file.fields.length);
        return holder() == types.own && file.member(memberName(), memberType()) != null;
    }

    private int invoke(int opcode, int[] signature) {
        for (int slot = signature.length - 2; slot >= 0; slot--) {
            if (signature[slot] != Types.TOP) {
                pop(signature[slot]);
            }
        }
        if (isConstructorCall()) {
            construct(holder());
        } else if (opcode == INVOKESPECIAL) {
            code.require(isOwnOrInherited(holder()), "invokespecial names an unrelated class");
            pop(types.own);
        } else if (opcode == INVOKEINTERFACE) {
            pop(holder());
        } else if (opcode == INVOKEVIRTUAL) {
            int receiver = pop(holder());
            // An array's clone is public.
            if (!(types.isArray(receiver) && holder() == Types.OBJECT && memberName().equals("clone"))) {
                checkProtected(receiver);
            }
        }
        return signature[signature.length - 1];
    }

    private boolean isOwnOrSuperclass(int holder) {
        return holder == types.own || file.superName != null && holder == types.reference(file.superName);
    }

    /** Whether it is this class, any superclass, or a direct superinterface. */
    private boolean isOwnOrInherited(int holder) {
        for (String name : file.interfaces) {
            if (holder == types.reference(name)) {
                return true;
            }
        }
        return isOwnOrSuperclass(holder)
                || pool.tag(code.operand) == Pool.METHOD && types.isAssignable(types.own, holder);
    }

    private void construct(int holder) {
        int object = pop(Types.ANY_UNINITIALIZED);
        boolean isThis = object == Types.UNINITIALIZED_THIS;
        if (isThis) {
            frame.isThisUninitialized = false;
        } else {
            checkProtected(holder);
        }
        boolean suits = isThis ? isOwnOrSuperclass(holder) : holder == types.classAt(code.u2(Types.detail(object) + 1));
        code.require(suits, "calls a constructor of the wrong class");
        replace(object, isThis ? types.own : holder);
    }

    /** A protected member from another package may be used only on instances of the class that uses it. */
    private void checkProtected(int object) {
        String holder = pool.className(pool.memberClass(code.operand));
        if (object != types.own && types.lineage.isProtected(holder, memberName(), memberType())) {
            // An Object passes for an interface everywhere but here.
            boolean isOwn = object != Types.OBJECT && types.isAssignable(object, types.own);
            code.require(isOwn, "uses a protected member on another class");
        }
    }
}
