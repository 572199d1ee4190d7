package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.classfile.Opcodes.*;
import static cortado.runtime.jit.Conditions.NOT_EQUAL;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.ObjectHeader;
import cortado.runtime.ObjectMemory;
import cortado.runtime.Parts;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Versions;
import cortado.runtime.vm.DefinedClass;
import cortado.runtime.vm.FieldLink;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Link;
import cortado.runtime.vm.LoadedClass;
import cortado.runtime.vm.LoadedMethod;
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
            Label failure = calls.failure(JitHelpers.nullPointer(), null, null);
            assembler.branch(BRANCH_ON_ZERO + WORD, stack.register(object), 0, failure);
            assembler.offerDelaySlot();
            stack.noteNotNull(object);
        }
    }

    /**
     * Initialises a link's class, unless that is done or is under way wherever this code can run. The latter holds only
     * for a static method of the class: an instance can outlive a failed initialiser, or reach another thread early.
     */
    void prepare(Link link) {
        Class<?> pending = link.pending;
        LoadedMethod own = calls.position.method;
        if (pending == null || pending == own.holder && own.is(Flags.STATIC) || Resolver.isReady(pending)) {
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
        int kind = type > Kinds.REFERENCE ? Kinds.INT : type;
        int array = stack.register(stack.peek(1));
        int index = stack.register(stack.peek(0));
        Value known = stack.temporaries.findField(kind, array, Temporaries.offsetAt(index));
        if (known != null) {
            stack.size -= 2;
            stack.push(known);
            return;
        } else if (Assembler.hasDelaySlots()) {
            int address = locate(stack.peek(1), stack.peek(0), type);
            assembler.emit(LOAD + storageOf(type), stack.replace(2, kind, address, -1), address, elementsOffset(type));
        } else {
            checkIndex(stack.peek(1), stack.peek(0));
            int result = stack.replace(2, kind, array, index);
            assembler.emit(LOAD_ELEMENT + storageOf(type), result, array, index, elementsOffset(type));
        }
        stack.temporaries.rememberField(stack.peek(0).register, array, Temporaries.offsetAt(index));
    }

    void storeElement(int type) {
        Value array = stack.peek(2);
        Value index = stack.peek(1);
        Value value = stack.peek(0);
        boolean isReference = type == Kinds.REFERENCE;
        boolean needsMask = type == BASTORE - IASTORE && !array.isByteArray
                && !(value.isConstant && value.bits >>> 1 == 0);
        if (Assembler.hasDelaySlots() && !isReference && !needsMask) {
            int address = locate(array, index, type);
            assembler.emit(STORE + storageOf(type), stack.operand(value), address, elementsOffset(type));
            stack.size -= 3;
            stack.temporaries.forgetElements();
            return;
        }
        checkIndex(array, index);
        if (isReference && !isNull(value)) {
            checkElement(array, value);
        } else if (needsMask) {
            keepBoolean(array);
            value = stack.peek(0);
        }
        if (isReference && JitHelpers.HAS_DELETION_BARRIER) {
            stack.push(array.copy());
            stack.push(index.copy());
            calls.callHelper(JitHelpers.beforeElementStore(), 2, Kinds.VOID);
        }
        int base = stack.register(array);
        int position = stack.register(index);
        int operand = stack.operandBeside(value, base, position);
        assembler.emit(STORE_ELEMENT + storageOf(type), operand, base, position, elementsOffset(type));
        stack.size -= 3;
        stack.temporaries.forgetElements();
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
        boolean isFixed = false;
        if (field.is(Flags.STATIC)) {
            prepare(link);
            LoadedClass holder = field.holder.loaded;
            isFixed = field.is(Flags.FINAL) && holder != null && holder.isInitialized() && isSealed(field.holder);
            if (isFixed && !stores && field.kind != Kinds.REFERENCE) {
                stack.push(Value.constant(field.kind, field.bits(field.statics)));
                return;
            }
            // For a field of the image, the offset is the address.
            Value base = holder != null ? Calls.valueOf(field.holder) : Value.constant(WORD, field.offset);
            stack.insert(stack.size - (stores ? 1 : 0), base);
            offset = holder != null ? offset : 0;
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
        loadField(field, storage, offset);
        stack.peek(0).isNotNull |= isFixed && ObjectMemory.loadReference(field.statics, field.offset) != null;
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
        int register = stack.register(object);
        int wanted = stack.operandBeside(Calls.valueOf(type), register);
        requireInstance(JitHelpers.checkCast(), object, Value.inRegister(Kinds.REFERENCE, wanted));
    }

    private void loadField(Variable field, int storage, int offset) {
        int object = stack.register(stack.peek(0));
        Value known = stack.temporaries.findField(field.kind, object, offset);
        if (known != null) {
            stack.set(stack.size - 1, known);
            return;
        }
        boolean isAlwaysThere = stack.isThis(stack.peek(0)) && !field.is(Flags.VOLATILE);
        int result = stack.replace(1, field.kind, object, -1);
        assembler.isHarmless = isAlwaysThere;
        calls.access(LOAD + storage, result, object, offset);
        if (field.is(Flags.VOLATILE)) {
            fence(ACQUIRE_FENCE);
            stack.temporaries.forgetAll();
        } else {
            stack.temporaries.rememberField(stack.peek(0).register, object, offset);
        }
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
        int base = stack.register(object);
        calls.access(STORE + storage, stack.operandBeside(value, base), base, offset);
        stack.size -= 2;
        stack.temporaries.forgetFieldsAt(offset);
        if (field.is(Flags.VOLATILE)) {
            fence(FULL_FENCE);
            stack.temporaries.forgetAll();
        } else if (storage < BYTE) {
            stack.temporaries.rememberField(value.register, base, offset);
        }
        if (isReference && !field.is(Flags.STATIC)) {
            afterStore(JitHelpers.afterFieldStore(), object, place, value);
        }
    }

    /** The generational collector's barrier. The object and the place are popped, but still where they were. */
    private void afterStore(Address helper, Value object, Value place, Value value) {
        if (!JitHelpers.HAS_STORE_BARRIER || value.isConstant) {
            return;
        }
        stack.unlock();
        int base = stack.register(object);
        if (place.register >= 0) {
            stack.register(place);
        }
        int status = stack.temporary(Kinds.INT);
        assembler.emit(LOAD, status, base, ObjectHeader.STATUS);
        assembler.emit(AND + WITH_NUMBER, status, status, ObjectHeader.WATCHED);
        Calls.Detour detour = calls.detour(helper, object, place);
        assembler.branch(BRANCH_ON_ZERO + 4 * NOT_EQUAL, status, 0, detour.start);
        calls.rejoin(detour);
    }

    /** Checks an index, and adds it to the array. The steps of that fill the delay slots of the checks. */
    private int locate(Value array, Value index, int type) {
        int base = stack.register(array);
        int position = stack.register(index);
        int address = stack.temporary(WORD);
        int storage = storageOf(type);
        if (storage == BYTE) {
            checkNotNull(array);
            assembler.emit(ADD + WORD, address, base, position);
        } else {
            numbers.withNumber(SHIFT_LEFT + WORD, address, position, storage > BYTE ? 1 : 2 + (storage & 1));
            checkNotNull(array);
            assembler.emit(ADD + WORD, address, address, base);
        }
        checkIndex(array, index);
        return address;
    }

    private void checkIndex(Value array, Value index) {
        checkNotNull(array);
        int base = stack.register(array);
        int position = stack.register(index);
        if (stack.temporaries.findField(Kinds.INT, base, Temporaries.offsetAt(position)) == null) {
            Label failure = calls.failure(JitHelpers.badIndex(), array, index);
            Unfit.unless(assembler.tryEmit(BRANCH_IF_OUTSIDE, position, base, ObjectHeader.LENGTH, 0, failure));
        }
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

    /** Whether only its initialiser can store to a class's final static fields. In an old class any method can. */
    private static boolean isSealed(Class<?> type) {
        return DefinedClass.of(type).file.major >= Versions.JAVA_9;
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
