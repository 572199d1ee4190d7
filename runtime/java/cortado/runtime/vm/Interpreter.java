package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.vm.Stack.getLong;
import static cortado.runtime.vm.Stack.setLong;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NeverInline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.Address;
import cortado.runtime.Atomics;
import cortado.runtime.Build;
import cortado.runtime.Exceptions;
import cortado.runtime.Failures;
import cortado.runtime.Fences;
import cortado.runtime.LoadedFrames;
import cortado.runtime.Monitors;
import cortado.runtime.ObjectHeader;
import cortado.runtime.ObjectMemory;
import cortado.runtime.Safepoints;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Pool;

/**
 * Runs verified bytecode where it lies in its class file, so {@code pc} is an offset in that.
 *
 * <p>A frame is its locals and then its operands. Its first locals are the arguments that its caller pushed.
 */
@Unchecked
final class Interpreter {
    private Interpreter() {}

    /** The frame has room in the stack. */
    @NeverInline
    @NoStackCheck
    static void run(LoadedMethod method, Stack stack, int base) {
        Address frame = Address.onStack(LoadedFrames.BYTES);
        LoadedFrames.enter(frame, method.holder);
        at(method.body.start);
        int outer = stack.top;
        int operands = base + method.body.maxLocals;
        int end = base + method.frameSlots;
        stack.top = end;
        for (int pc = method.body.start, sp = operands; ; sp = operands + 1) {
            try {
                execute(method, stack, base, pc, sp);
                break;
            } catch (Throwable exception) {
                pc = method.handlerOf(exception, LoadedFrames.offset(frame));
                stack.clear(pc < 0 ? base : operands, end);
                if (pc < 0) {
                    stack.top = outer;
                    LoadedFrames.leave(frame);
                    Exceptions.raiseAgain(exception);
                }
                stack.references[operands] = exception;
                Safepoints.pollIfAsked();
            }
        }
        stack.top = outer;
        LoadedFrames.leave(frame);
    }

    /** It keeps few variables across its loop, so that they all stay in registers. */
    @NeverInline
    @NoStackCheck
    private static void execute(LoadedMethod method, Stack stack, int base, int pc, int sp) {
        byte[] code = method.owner.file.bytes;
        int[] ints = stack.ints;
        Object[] references = stack.references;
        while (true) {
            int opcode = code[pc] & 0xff;
            boolean jumps;
            // A case continues if it has moved on, and breaks if it is a branch. The frame learns of the offset only
            // where something may throw, or stop the thread.
            switch (opcode) {
                case ACONST_NULL:
                    references[sp++] = null;
                    pc++;
                    continue;
                case ICONST_M1, ICONST_0, ICONST_1, ICONST_2, ICONST_3, ICONST_4, ICONST_5:
                    ints[sp++] = opcode - ICONST_0;
                    pc++;
                    continue;
                case BIPUSH:
                    ints[sp++] = code[pc + 1];
                    pc += 2;
                    continue;
                case SIPUSH:
                    ints[sp++] = s2(code, pc + 1);
                    pc += 3;
                    continue;
                case LDC:
                    int index = code[at(pc) + 1] & 0xff;
                    if (method.owner.file.pool.tag(index) != Pool.INTEGER) {
                        sp = Instructions.run(method.owner.links, pc, stack, sp);
                    } else {
                        ints[sp++] = method.owner.file.pool.intBits(index);
                    }
                    pc += 2;
                    continue;
                case ILOAD, FLOAD:
                    ints[sp++] = ints[base + (code[pc + 1] & 0xff)];
                    pc += 2;
                    continue;
                case LLOAD, DLOAD:
                    copyPair(ints, base + (code[pc + 1] & 0xff), sp);
                    sp += 2;
                    pc += 2;
                    continue;
                case ALOAD:
                    references[sp++] = references[base + (code[pc + 1] & 0xff)];
                    pc += 2;
                    continue;
                case ILOAD_0, ILOAD_1, ILOAD_2, ILOAD_3:
                    ints[sp++] = ints[base + opcode - ILOAD_0];
                    pc++;
                    continue;
                case FLOAD_0, FLOAD_1, FLOAD_2, FLOAD_3:
                    ints[sp++] = ints[base + opcode - FLOAD_0];
                    pc++;
                    continue;
                case LLOAD_0, LLOAD_1, LLOAD_2, LLOAD_3, DLOAD_0, DLOAD_1, DLOAD_2, DLOAD_3:
                    copyPair(ints, base + (opcode - LLOAD_0 & 3), sp);
                    sp += 2;
                    pc++;
                    continue;
                case ISTORE, FSTORE:
                    ints[base + (code[pc + 1] & 0xff)] = ints[--sp];
                    pc += 2;
                    continue;
                case LSTORE, DSTORE:
                    copyPair(ints, sp -= 2, base + (code[pc + 1] & 0xff));
                    pc += 2;
                    continue;
                case ASTORE:
                    references[base + (code[pc + 1] & 0xff)] = take(references, --sp);
                    pc += 2;
                    continue;
                case ISTORE_0, ISTORE_1, ISTORE_2, ISTORE_3, FSTORE_0, FSTORE_1, FSTORE_2, FSTORE_3:
                    ints[base + (opcode - ISTORE_0 & 3)] = ints[--sp];
                    pc++;
                    continue;
                case LSTORE_0, LSTORE_1, LSTORE_2, LSTORE_3, DSTORE_0, DSTORE_1, DSTORE_2, DSTORE_3:
                    copyPair(ints, sp -= 2, base + (opcode - LSTORE_0 & 3));
                    pc++;
                    continue;
                case ASTORE_0, ASTORE_1, ASTORE_2, ASTORE_3:
                    references[base + opcode - ASTORE_0] = take(references, --sp);
                    pc++;
                    continue;
                case IINC:
                    ints[base + (code[pc + 1] & 0xff)] += code[pc + 2];
                    pc += 3;
                    continue;

                case IALOAD, FALOAD:
                    sp--;
                    ints[sp - 1] = ((int[]) array(references, ints, sp - 1, pc))[ints[sp]];
                    pc++;
                    continue;
                case BALOAD:
                    sp--;
                    ints[sp - 1] = ((byte[]) array(references, ints, sp - 1, pc))[ints[sp]];
                    pc++;
                    continue;
                case AALOAD:
                    sp--;
                    references[sp - 1] = ((Object[]) array(references, ints, sp - 1, pc))[ints[sp]];
                    pc++;
                    continue;
                case LALOAD, DALOAD:
                    setLong(ints, sp - 2, ((long[]) array(references, ints, sp - 2, pc))[ints[sp - 1]]);
                    pc++;
                    continue;
                case CALOAD, SALOAD:
                    sp--;
                    short half = ((short[]) array(references, ints, sp - 1, pc))[ints[sp]];
                    ints[sp - 1] = opcode == CALOAD ? (char) half : half;
                    pc++;
                    continue;
                case IASTORE, FASTORE:
                    sp -= 3;
                    ((int[]) array(references, ints, sp, pc))[ints[sp + 1]] = ints[sp + 2];
                    pc++;
                    continue;
                case LASTORE, DASTORE:
                    sp -= 4;
                    ((long[]) array(references, ints, sp, pc))[ints[sp + 1]] = getLong(ints, sp + 2);
                    pc++;
                    continue;
                case BASTORE:
                    sp -= 3;
                    Object bytes = array(references, ints, sp, pc);
                    ((byte[]) bytes)[ints[sp + 1]] = (byte) (ints[sp + 2] & (bytes instanceof boolean[] ? 1 : -1));
                    pc++;
                    continue;
                case CASTORE, SASTORE:
                    sp -= 3;
                    ((short[]) array(references, ints, sp, pc))[ints[sp + 1]] = (short) ints[sp + 2];
                    pc++;
                    continue;
                case AASTORE:
                    sp -= 3;
                    Object[] objects = (Object[]) array(references, ints, sp, at(pc));
                    TypeChecks.checkStore(objects, references[sp + 2]);
                    objects[ints[sp + 1]] = take(references, sp + 2);
                    pc++;
                    continue;
                case ARRAYLENGTH:
                    ints[sp - 1] = ObjectHeader.arrayLength(notNull(take(references, sp - 1), pc));
                    pc++;
                    continue;

                case POP:
                    references[--sp] = null;
                    pc++;
                    continue;
                case DUP:
                    ints[sp] = ints[sp - 1];
                    references[sp] = references[sp - 1];
                    sp++;
                    pc++;
                    continue;

                case IADD:
                    ints[--sp - 1] += ints[sp];
                    pc++;
                    continue;
                case ISUB:
                    ints[--sp - 1] -= ints[sp];
                    pc++;
                    continue;
                case IMUL:
                    ints[--sp - 1] *= ints[sp];
                    pc++;
                    continue;
                case ISHL:
                    ints[--sp - 1] <<= ints[sp];
                    pc++;
                    continue;
                case ISHR:
                    ints[--sp - 1] >>= ints[sp];
                    pc++;
                    continue;
                case IUSHR:
                    ints[--sp - 1] >>>= ints[sp];
                    pc++;
                    continue;
                case IAND:
                    ints[--sp - 1] &= ints[sp];
                    pc++;
                    continue;
                case IOR:
                    ints[--sp - 1] |= ints[sp];
                    pc++;
                    continue;
                case IXOR:
                    ints[--sp - 1] ^= ints[sp];
                    pc++;
                    continue;
                case I2B:
                    ints[sp - 1] = (byte) ints[sp - 1];
                    pc++;
                    continue;
                case I2L:
                    setLong(ints, sp - 1, ints[sp++ - 1]);
                    pc++;
                    continue;
                case L2I:
                    sp--;
                    pc++;
                    continue;
                case LADD:
                    sp -= 2;
                    setLong(ints, sp - 2, getLong(ints, sp - 2) + getLong(ints, sp));
                    pc++;
                    continue;
                case LMUL:
                    sp -= 2;
                    setLong(ints, sp - 2, getLong(ints, sp - 2) * getLong(ints, sp));
                    pc++;
                    continue;
                case LAND:
                    sp -= 2;
                    setLong(ints, sp - 2, getLong(ints, sp - 2) & getLong(ints, sp));
                    pc++;
                    continue;
                case LXOR:
                    sp -= 2;
                    setLong(ints, sp - 2, getLong(ints, sp - 2) ^ getLong(ints, sp));
                    pc++;
                    continue;
                case DADD:
                    sp -= 2;
                    setDouble(ints, sp - 2, getDouble(ints, sp - 2) + getDouble(ints, sp));
                    pc++;
                    continue;
                case DSUB:
                    sp -= 2;
                    setDouble(ints, sp - 2, getDouble(ints, sp - 2) - getDouble(ints, sp));
                    pc++;
                    continue;
                case DMUL:
                    sp -= 2;
                    setDouble(ints, sp - 2, getDouble(ints, sp - 2) * getDouble(ints, sp));
                    pc++;
                    continue;
                case LSUB, LOR, DDIV:
                    at(pc);
                    sp -= 2;
                    setLong(ints, sp - 2, Arithmetic.apply(opcode, getLong(ints, sp - 2), getLong(ints, sp)));
                    pc++;
                    continue;
                case LSHL, LSHR, LUSHR:
                    at(pc);
                    sp--;
                    setLong(ints, sp - 2, Arithmetic.apply(opcode, getLong(ints, sp - 2), ints[sp]));
                    pc++;
                    continue;
                case IDIV, IREM, FADD, FSUB, FMUL, FDIV, FCMPL, FCMPG:
                    sp--;
                    at(pc);
                    ints[sp - 1] = (int) Arithmetic.apply(opcode, ints[sp - 1], ints[sp]);
                    pc++;
                    continue;
                case INEG, FNEG, I2F, F2I, I2C, I2S:
                    at(pc);
                    ints[sp - 1] = (int) Arithmetic.apply(opcode, ints[sp - 1], 0);
                    pc++;
                    continue;
                case LCMP, DCMPL, DCMPG:
                    at(pc);
                    sp -= 3;
                    ints[sp - 1] = (int) Arithmetic.apply(opcode, getLong(ints, sp - 1), getLong(ints, sp + 1));
                    pc++;
                    continue;

                case IFEQ:
                    jumps = ints[--sp] == 0;
                    break;
                case IFNE:
                    jumps = ints[--sp] != 0;
                    break;
                case IFLT:
                    jumps = ints[--sp] < 0;
                    break;
                case IFGE:
                    jumps = ints[--sp] >= 0;
                    break;
                case IFGT:
                    jumps = ints[--sp] > 0;
                    break;
                case IFLE:
                    jumps = ints[--sp] <= 0;
                    break;
                case IF_ICMPEQ:
                    jumps = ints[sp -= 2] == ints[sp + 1];
                    break;
                case IF_ICMPNE:
                    jumps = ints[sp -= 2] != ints[sp + 1];
                    break;
                case IF_ICMPLT:
                    jumps = ints[sp -= 2] < ints[sp + 1];
                    break;
                case IF_ICMPGE:
                    jumps = ints[sp -= 2] >= ints[sp + 1];
                    break;
                case IF_ICMPGT:
                    jumps = ints[sp -= 2] > ints[sp + 1];
                    break;
                case IF_ICMPLE:
                    jumps = ints[sp -= 2] <= ints[sp + 1];
                    break;
                case IF_ACMPEQ, IF_ACMPNE:
                    jumps = (take(references, sp -= 2) == take(references, sp + 1)) == (opcode == IF_ACMPEQ);
                    break;
                case IFNULL, IFNONNULL:
                    jumps = (take(references, --sp) == null) == (opcode == IFNULL);
                    break;
                case GOTO:
                    jumps = true;
                    break;
                case TABLESWITCH, LOOKUPSWITCH:
                    at(pc);
                    pc = goTo(method, pc, Instructions.choose(method, pc, ints[--sp]));
                    continue;
                case JSR, JSR_W:
                    references[sp++] = new int[] {at(pc) + (opcode == JSR ? 3 : 5)};
                    pc += opcode == JSR ? s2(code, pc + 1) : method.owner.file.s4(pc + 1);
                    continue;
                case GOTO_W:
                    at(pc);
                    pc = goTo(method, pc, method.owner.file.s4(pc + 1));
                    continue;
                case RET:
                    pc = goTo(method, pc, ((int[]) references[base + (code[pc + 1] & 0xff)])[0] - pc);
                    continue;
                case WIDE:
                    at(pc);
                    int local = base + u2(code, pc + 2);
                    if (code[pc + 1] == (byte) RET) {
                        pc = goTo(method, pc, ((int[]) references[local])[0] - pc);
                    } else if (code[pc + 1] == (byte) IINC) {
                        ints[local] += s2(code, pc + 4);
                        pc += 6;
                    } else {
                        sp = Instructions.moveLocal(code[pc + 1], stack, local, sp);
                        pc += 4;
                    }
                    continue;

                case IRETURN, FRETURN:
                    stack.clear(base, sp);
                    int result = ints[sp - 1];
                    ints[base] = method.resultType == 'I' ? result : Kinds.narrow(result, method.resultType);
                    return;
                case LRETURN, DRETURN:
                    stack.clear(base, sp);
                    copyPair(ints, sp - 2, base);
                    return;
                case ARETURN:
                    references[base] = references[sp - 1];
                    stack.clear(base + 1, sp);
                    return;
                case RETURN:
                    stack.clear(base, sp);
                    if (method.publishes()) {
                        Fences.storeStore();
                    }
                    return;

                case ALOAD_0, ALOAD_1, ALOAD_2, ALOAD_3:
                    Object loaded = references[base + opcode - ALOAD_0];
                    if (code[++pc] != (byte) GETFIELD) {
                        references[sp++] = loaded;
                        continue;
                    }
                    // The commonest pair of instructions needs no dispatch between them.
                    sp = getField(linkAt(method, code, pc, GETFIELD), loaded, stack, ints, references, sp);
                    pc += 3;
                    continue;
                case GETFIELD: {
                    Link link = linkAt(method, code, pc, GETFIELD);
                    sp = getField(link, take(references, --sp), stack, ints, references, sp);
                    pc += 3;
                    continue;
                }
                case GETSTATIC: {
                    FieldLink link = (FieldLink) linkAt(method, code, pc, GETSTATIC);
                    link.prepare();
                    sp = load(link, link.field.statics, stack, ints, references, sp);
                    pc += 3;
                    continue;
                }
                case PUTFIELD, PUTSTATIC: {
                    FieldLink link = (FieldLink) linkAt(method, code, pc, method.keyOfStore(opcode));
                    sp -= link.takes;
                    if (opcode == PUTSTATIC || link.plainKind < 0) {
                        link.run(stack, sp);
                    } else if (link.plainKind == Kinds.INT) {
                        ObjectMemory.storeInt(notNull(take(references, sp)), link.field.offset, ints[sp + 1]);
                    } else {
                        Object object = notNull(take(references, sp));
                        Atomics.storeReference(object, link.field.offset, take(references, sp + 1));
                    }
                    pc += 3;
                    continue;
                }
                case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC: {
                    int key = opcode == INVOKEDYNAMIC ? -pc : opcode;
                    CallLink link = (CallLink) linkAt(method, code, pc, key);
                    sp -= link.takes;
                    link.run(stack, sp);
                    sp += link.gives;
                    pc += opcode < INVOKEINTERFACE ? 3 : 5;
                    continue;
                }
                case NEW:
                    ((ValueLink) linkAt(method, code, pc, NEW)).run(stack, sp++);
                    pc += 3;
                    continue;
                case CHECKCAST:
                    if (references[sp - 1] != null) {
                        Class<?> type = classAt(method, code, pc);
                        TypeChecks.checkCast(references[sp - 1], type);
                    }
                    pc += 3;
                    continue;
                case INSTANCEOF:
                    Object tested = take(references, sp - 1);
                    ints[sp - 1] = tested != null && TypeChecks.isInstance(tested, classAt(method, code, pc)) ? 1 : 0;
                    pc += 3;
                    continue;
                case ATHROW:
                    at(pc);
                    Exceptions.raise((Throwable) notNull(references[sp - 1]));
                    continue;
                case MONITORENTER:
                    at(pc);
                    Monitors.enter(notNull(take(references, --sp)));
                    pc++;
                    continue;
                case MONITOREXIT:
                    at(pc);
                    Monitors.exitChecked(notNull(take(references, --sp)));
                    pc++;
                    continue;
                default:
                    sp = Instructions.run(method.owner.links, at(pc), stack, sp);
                    pc += length(code, 0, pc);
                    continue;
            }
            pc = jumps ? goTo(method, pc, s2(code, pc + 1)) : pc + 3;
        }
    }

    @Inline
    @NoStackCheck
    private static int goTo(LoadedMethod method, int pc, int distance) {
        if (distance <= 0) {
            at(pc);
            Safepoints.pollIfAsked();
            if (Build.HAS_JIT && method.countdown > 0) {
                method.countdown--;
            }
        }
        return pc + distance;
    }

    /** Notes where the innermost frame is, and gives that. */
    @Inline
    @NoStackCheck
    private static int at(int pc) {
        LoadedFrames.setOffset(pc);
        return pc;
    }

    /** These two push a field's value, and give the new top. */
    @Inline
    @NoStackCheck
    private static int getField(Link link, Object object, Stack stack, int[] ints, Object[] references, int sp) {
        return load((FieldLink) link, notNull(object), stack, ints, references, sp);
    }

    @Inline
    @NoStackCheck
    private static int load(FieldLink link, Object object, Stack stack, int[] ints, Object[] references, int sp) {
        if (link.plainKind == Kinds.INT) {
            ints[sp] = ObjectMemory.loadInt(object, link.field.offset);
        } else if (link.plainKind == Kinds.REFERENCE) {
            references[sp] = ObjectMemory.loadReference(object, link.field.offset);
        } else if (link.gives == 2 && !link.field.is(Flags.VOLATILE)) {
            setLong(ints, sp++, ObjectMemory.loadLong(object, link.field.offset));
        } else {
            return link.field.load(object, stack, sp);
        }
        return sp + 1;
    }

    @Inline
    @NoStackCheck
    private static double getDouble(int[] ints, int at) {
        return Double.longBitsToDouble(getLong(ints, at));
    }

    @Inline
    @NoStackCheck
    private static void setDouble(int[] ints, int at, double value) {
        setLong(ints, at, Double.doubleToRawLongBits(value));
    }

    @Inline
    @NoStackCheck
    private static int u2(byte[] code, int at) {
        return (code[at] & 0xff) << 8 | code[at + 1] & 0xff;
    }

    @Inline
    @NoStackCheck
    private static int s2(byte[] code, int at) {
        return code[at] << 8 | code[at + 1] & 0xff;
    }

    @Inline
    @NoStackCheck
    private static Link linkAt(LoadedMethod method, byte[] code, int pc, int key) {
        return method.owner.links.get(u2(code, at(pc) + 1), key);
    }

    @Inline
    @NoStackCheck
    private static Class<?> classAt(LoadedMethod method, byte[] code, int pc) {
        return (Class<?>) ((ValueLink) linkAt(method, code, pc, CHECKCAST)).value;
    }

    @Inline
    @NoStackCheck
    private static void copyPair(int[] ints, int from, int to) {
        int high = ints[from + 1];
        ints[to] = ints[from];
        ints[to + 1] = high;
    }

    @Inline
    @NoStackCheck
    private static Object take(Object[] references, int at) {
        Object value = references[at];
        references[at] = null;
        return value;
    }

    @Inline
    @NoStackCheck
    private static Object notNull(Object object) {
        if (object == null) {
            Failures.nullPointer();
        }
        return object;
    }

    @Inline
    @NoStackCheck
    private static Object notNull(Object object, int pc) {
        if (object == null) {
            at(pc);
            Failures.nullPointer();
        }
        return object;
    }

    /** Takes the array from a slot, and checks the index in the next. */
    @Inline
    @NoStackCheck
    private static Object array(Object[] references, int[] ints, int slot, int pc) {
        Object array = take(references, slot);
        int index = ints[slot + 1];
        if (array == null || index < 0 || index >= ObjectHeader.arrayLength(array)) {
            refuse(array, index, pc);
        }
        return array;
    }

    @Cold
    @NoStackCheck
    private static void refuse(Object array, int index, int pc) {
        Failures.index(index, ObjectHeader.arrayLength(notNull(array, at(pc))));
    }
}
