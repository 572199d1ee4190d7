package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Conditions.NOT_EQUAL;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.ObjectHeader;
import cortado.runtime.Parts;
import cortado.runtime.classfile.Flags;
import cortado.runtime.vm.FieldLink;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Link;
import cortado.runtime.vm.ValueLink;
import cortado.runtime.vm.Variable;

/** Writes the instructions on objects: fields, elements, allocation and casts, with their checks and barriers. */
final class Accesses {
    private static final long PENDING = Build.fieldOffset(Link.class, "pending");
    private static final long COMPONENT = Build.fieldOffset(Class.class, "componentType");

    /** With a larger object, the end of a buffer might be confused with its start. */
    private static final int LARGEST_INLINE = 256;

    private final Assembler assembler;
    private final Operands stack;
    private final Calls calls;
    private final Numbers numbers;

    Accesses(Assembler assembler, Operands stack, Calls calls, Numbers numbers) {
        this.assembler = assembler;
        this.stack = stack;
        this.calls = calls;
        this.numbers = numbers;
    }

    void checkNotNull(Value object) {
        if (!stack.isNotNull(object)) {
            assembler.branch(BRANCH_ON_ZERO + WORD, stack.register(object), 0, calls.failure(JitHelpers.nullPointer(), null, null));
            stack.noteNotNull(object);
        }
    }

    /** Initialises a link's class, unless that is done or is under way wherever this code can run. */
    void prepare(Link link) {
        Class<?> pending = link.pending;
        Class<?> own = calls.position.method.holder;
        if (pending == null || pending == own || pending.loaded != null && pending.loaded.isInitialized()
                || !pending.isInterface() && pending.isSupertypeOf(own)) {
            return;
        }
        calls.pushObject(link);
        Value object = stack.pop();
        int register = stack.temporary(Kinds.REFERENCE);
        calls.access(LOAD + WORD, register, object.register, (int) PENDING);
        Calls.Detour detour = calls.detour(JitHelpers.prepare(), object, null);
        assembler.branch(BRANCH_ON_ZERO + 4 * NOT_EQUAL + WORD, register, 0, detour.start);
        calls.rejoin(detour);
        fence(ACQUIRE_FENCE);
        stack.unlock();
    }

    void fence(int stencil) {
        if (Parts.concurrent()) {
            assembler.emit(stencil, 0, 0);
        }
    }

    void length() {
        checkNotNull(stack.peek(0));
        int array = stack.register(stack.peek(0));
        assembler.emit(LOAD, stack.replace(1, Kinds.INT, array, -1), array, ObjectHeader.LENGTH);
    }

    /** @param type the place of the opcode among those that load elements */
    void loadElement(int type) {
        checkIndex(stack.peek(1), stack.peek(0));
        int array = stack.register(stack.peek(1));
        int index = stack.register(stack.peek(0));
        int result = stack.replace(2, type > Kinds.REFERENCE ? Kinds.INT : type, array, index);
        assembler.emit(LOAD_ELEMENT + storageOf(type), result, array, index, elementsOffset(type));
    }

    void storeElement(int type) {
        Value array = stack.peek(2);
        Value index = stack.peek(1);
        Value value = stack.peek(0);
        checkIndex(array, index);
        boolean isReference = type == Kinds.REFERENCE;
        if (isReference && !isNull(value)) {
            checkElement(array, value);
        } else if (type == BASTORE - IASTORE && !(value.isConstant && value.bits >>> 1 == 0)) {
            keepBoolean(array);
            value = stack.peek(0);
        }
        if (isReference && JitHelpers.HAS_DELETION_BARRIER) {
            stack.push(array.copy());
            stack.push(index.copy());
            calls.callHelper(JitHelpers.beforeElementStore(), 2, Kinds.VOID);
        }
        int operand = stack.operand(value);
        assembler.emit(STORE_ELEMENT + storageOf(type), operand, stack.register(array), stack.register(index), elementsOffset(type));
        stack.size -= 3;
        if (isReference) {
            afterStore(JitHelpers.afterElementStore(), array, index, value);
        }
    }

    /** Whether {@link #field} can do it. A volatile long may need a lock. */
    static boolean isSimple(FieldLink link) {
        return !(link.field.is(Flags.VOLATILE) && Kinds.isWide(link.field.kind) && WORD_BYTES < 8);
    }

    void field(FieldLink link) {
        Variable field = link.field;
        boolean stores = link.opcode == PUTFIELD || link.opcode == PUTSTATIC;
        int offset = (int) field.offset;
        if (field.is(Flags.STATIC)) {
            prepare(link);
            boolean isFixed = field.is(Flags.FINAL) && field.holder.loaded != null && field.holder.loaded.isInitialized();
            if (isFixed && !stores && field.kind != Kinds.REFERENCE) {
                stack.push(Value.constant(field.kind, field.bits(field.statics)));
                return;
            }
            stack.insert(stack.size - (stores ? 1 : 0), Value.constant(Kinds.REFERENCE, Address.of(field.statics).toLong() + field.offset));
            offset = 0;
        }
        checkNotNull(stack.peek(stores ? 1 : 0));
        int storage = switch (field.type) {
            case 'Z', 'B' -> BYTE;
            case 'C' -> CHAR;
            case 'S' -> SHORT;
            default -> typeOf(field.kind);
        };
        if (stores) {
            storeField(link, storage, offset);
            return;
        }
        int object = stack.register(stack.peek(0));
        calls.access(LOAD + storage, stack.replace(1, field.kind, object, -1), object, offset);
        if (field.is(Flags.VOLATILE)) {
            fence(ACQUIRE_FENCE);
        }
    }

    void allocate(ValueLink link) {
        prepare(link);
        Class<?> type = (Class<?>) link.value;
        if (type.baseBytes > LARGEST_INLINE) {
            stack.push(Calls.valueOf(type));
            calls.callHelper(JitHelpers.newInstance(), 1, Kinds.REFERENCE);
        } else {
            int object = stack.temporary(Kinds.REFERENCE);
            int end = stack.temporary(WORD);
            int other = stack.temporary(WORD);
            assembler.emit(LOAD_CONTEXT, object, JitHelpers.CURSOR);
            if (!assembler.tryEmit(ADD + WITH_NUMBER + WORD, end, object, type.baseBytes, 0, null)) {
                assembler.constant(WORD, other, type.baseBytes);
                assembler.emit(ADD + WORD, end, object, other);
            }
            assembler.emit(LOAD_CONTEXT, other, JitHelpers.LIMIT);
            Calls.Detour detour = calls.detour(JitHelpers.newInstance(), Calls.valueOf(type), null);
            detour.result = object;
            assembler.branch(BRANCH_IF_BELOW, other, end, detour.start);
            assembler.emit(STORE_CONTEXT, end, JitHelpers.CURSOR);
            stack.load(other, Calls.valueOf(type));
            assembler.emit(STORE + WORD, other, object, 0);
            calls.rejoin(detour);
            stack.push(Value.inRegister(Kinds.REFERENCE, object));
            fence(STORE_FENCE);
        }
        stack.peek(0).isNotNull = true;
    }

    /** Leaves the object on the stack. */
    void cast(Class<?> type) {
        Value object = stack.peek(0);
        stack.register(object);
        requireInstance(JitHelpers.checkCast(), object, Value.inRegister(Kinds.REFERENCE, stack.register(Calls.valueOf(type))));
    }

    private void storeField(FieldLink link, int storage, int offset) {
        Variable field = link.field;
        if (link.required != null) {
            stack.unlock();
            cast(link.required);
        } else if (field.type == 'Z') {
            numbers.narrow(field.type);
        }
        Value object = stack.peek(1);
        Value value = stack.peek(0);
        Value place = Value.constant(WORD, offset);
        boolean isReference = field.kind == Kinds.REFERENCE;
        if (isReference && JitHelpers.HAS_DELETION_BARRIER) {
            // The address of a static field is no object.
            stack.push(object.isConstant ? Value.constant(Kinds.REFERENCE, 0) : object.copy());
            stack.push(object.isConstant ? Value.constant(WORD, object.bits + offset) : place.copy());
            calls.callHelper(JitHelpers.beforeFieldStore(), 2, Kinds.VOID);
        }
        if (field.is(Flags.VOLATILE)) {
            fence(RELEASE_FENCE);
        }
        calls.access(STORE + storage, stack.operand(value), stack.register(object), offset);
        stack.size -= 2;
        if (field.is(Flags.VOLATILE)) {
            fence(FULL_FENCE);
        }
        if (isReference && !field.is(Flags.STATIC)) {
            afterStore(JitHelpers.afterFieldStore(), object, place, value);
        }
    }

    /** The generational collector's barrier. The object and the place have been popped, but are still where they were. */
    private void afterStore(Address helper, Value object, Value place, Value value) {
        if (!JitHelpers.HAS_STORE_BARRIER || value.isConstant) {
            return;
        }
        if (value.register >= 0 && value.register != object.register && value.register != place.register) {
            stack.unlock(value.register);
        }
        int status = stack.temporary(Kinds.INT);
        assembler.emit(LOAD, status, stack.register(object), ObjectHeader.STATUS);
        assembler.emit(AND + WITH_NUMBER, status, status, ObjectHeader.WATCHED);
        Calls.Detour detour = calls.detour(helper, object, place);
        assembler.branch(BRANCH_ON_ZERO + 4 * NOT_EQUAL, status, 0, detour.start);
        calls.rejoin(detour);
    }

    private void checkIndex(Value array, Value index) {
        checkNotNull(array);
        int base = stack.register(array);
        int position = stack.register(index);
        Label failure = calls.failure(JitHelpers.badIndex(), array, index);
        Unfit.unless(assembler.tryEmit(BRANCH_IF_OUTSIDE, position, base, ObjectHeader.LENGTH, 0, failure));
    }

    private void checkElement(Value array, Value value) {
        stack.unlock();
        stack.push(array.copy());
        calls.follow(0);
        calls.follow(COMPONENT);
        Value component = stack.pop();
        stack.register(value);
        requireInstance(JitHelpers.checkElement(), value, component);
    }

    /** Calls a helper unless an object is null or has exactly a class. Both are in registers. */
    private void requireInstance(Address helper, Value object, Value type) {
        int own = stack.temporary(Kinds.REFERENCE);
        Calls.Detour detour = calls.detour(helper, object, type);
        if (!stack.isNotNull(object)) {
            assembler.branch(BRANCH_ON_ZERO + WORD, stack.register(object), 0, detour.end);
        }
        assembler.emit(LOAD + WORD, own, stack.register(object), 0);
        assembler.branch(BRANCH + 4 * NOT_EQUAL + WORD, own, type.register, detour.start);
        calls.rejoin(detour);
        stack.unlock();
    }

    /** An array of booleans keeps only the lowest bit of the top operand, and one opcode serves bytes too. */
    private void keepBoolean(Value array) {
        stack.unlock();
        stack.push(array.copy());
        calls.follow(0);
        int own = stack.pop().register;
        int wanted = stack.register(Calls.valueOf(boolean[].class));
        int value = stack.temporary(Kinds.INT);
        stack.load(value, stack.pop());
        Label bytes = new Label();
        assembler.branch(BRANCH + 4 * NOT_EQUAL + WORD, own, wanted, bytes);
        assembler.emit(AND + WITH_NUMBER, value, value, 1);
        assembler.bind(bytes);
        stack.push(Value.inRegister(Kinds.INT, value));
        stack.unlock();
    }

    private static boolean isNull(Value value) {
        return value.isConstant && value.bits == 0;
    }

    private static int storageOf(int type) {
        return type > Kinds.REFERENCE ? type - 1 : typeOf(type);
    }

    private static int elementsOffset(int type) {
        return type == Kinds.LONG || type == Kinds.DOUBLE ? long[].class.baseBytes : int[].class.baseBytes;
    }
}
