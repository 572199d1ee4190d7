package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Fences;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.Code;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Opcodes;
import cortado.runtime.classfile.Versions;
import cortado.runtime.jit.Policy;

/** A method with bytecode, and whatever the JIT has made of that. */
@Unchecked
public final class LoadedMethod extends Routine {
    /** The objects that its machine code uses. */
    public Object[] constants;

    public final DefinedClass owner;
    public final Code body;

    /** Its place among its class's methods. */
    public final int index;

    /** The first character of its result's descriptor. */
    public final char resultType;

    /** The class that each handler catches, or null if it catches all. They are known once the class is linked. */
    public Class<?>[] caught;

    /** How many more calls and turns of loops there are to be before it is compiled. */
    public int countdown;

    /** How often it has been compiled. */
    public int attempts;

    final int frameSlots;

    /** The opcode with which it may store to a final field; -1 if it may with both. */
    private final int assigns;

    /** Zero unless it is compiled. */
    private Address code;

    LoadedMethod(DefinedClass owner, Member method, int index) {
        super(owner.mirror, method.name, method.descriptor, method.flags);
        this.owner = owner;
        this.index = index;
        body = method.code;
        resultType = descriptor.charAt(Descriptors.result(descriptor));
        frameSlots = body.maxLocals + body.maxStack;
        assigns = owner.file.major < Versions.JAVA_9 ? -1 : name.equals(Descriptors.CONSTRUCTOR) ? Opcodes.PUTFIELD
                : name.equals(Descriptors.INITIALIZER) ? Opcodes.PUTSTATIC : 0;
        countdown = Build.HAS_JIT ? Policy.firstCountdown() : 0;
    }

    /** The key of the link for one of its stores to a field. */
    @NoStackCheck
    public int keyOfStore(int opcode) {
        return assigns < 0 || assigns == opcode ? opcode | Links.MAY_ASSIGN : opcode;
    }

    /** The key of the link for any of its instructions that name a member. */
    int keyOf(int opcode) {
        return opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC ? keyOfStore(opcode) : opcode;
    }

    /** Whether it is a constructor, whose stores to final fields other threads must see with its object. */
    @NoStackCheck
    public boolean publishes() {
        return assigns == Opcodes.PUTFIELD || assigns < 0 && name.charAt(0) == '<';
    }

    @Uninterruptible
    public boolean isCompiled() {
        return !code.isZero();
    }

    /** The world is stopped. The code of a synchronized method is only run from {@link #run}, which takes the lock. */
    @Uninterruptible
    public void install(Address start, Object[] objects) {
        code = start;
        constants = objects;
        if ((flags & Flags.SYNCHRONIZED) == 0) {
            entry = start;
        }
    }

    /** The world is stopped, and no frame is in the code. */
    @Uninterruptible
    public void discard() {
        code = Address.zero();
        constants = null;
        resetEntry();
    }

    @Override
    void run(Stack stack, int base) {
        if (Build.HAS_JIT && code.isZero() && --countdown < 0) {
            Policy.compile(this);
        }
        if (!is(Flags.SYNCHRONIZED)) {
            runBody(stack, base);
            return;
        }
        synchronized (is(Flags.STATIC) ? holder : stack.references[base]) {
            runBody(stack, base);
        }
    }

    void resolveHandlers() {
        Class<?>[] types = body.handlers.length == 0 ? LoadedClass.NO_CLASSES : new Class<?>[body.handlers.length / 4];
        for (int i = 0; i < types.length; i++) {
            int index = body.handlers[4 * i + 3];
            types[i] = index == 0 ? null : owner.namespace.load(owner.file.pool.className(index));
        }
        Fences.storeStore();
        caught = types;
        if (types.length > 0) {
            owner.links.resolveFields(this);
        }
    }

    /** Where an exception goes from an instruction, or -1. Both places are offsets in the class file. */
    @Uninterruptible
    int handlerOf(Throwable exception, int offset) {
        char[] handlers = body.handlers;
        int pc = offset - body.start;
        for (int i = 0; i < handlers.length; i += 4) {
            boolean covers = pc >= handlers[i] && pc < handlers[i + 1];
            if (covers && (caught[i / 4] == null || TypeChecks.isInstance(exception, caught[i / 4]))) {
                return body.start + handlers[i + 2];
            }
        }
        return -1;
    }

    @NoStackCheck
    private void runBody(Stack stack, int base) {
        if (Build.HAS_JIT && !code.isZero() && !borrowsCells()) {
            runCode(code, stack, base);
        } else if (base + frameSlots <= stack.ints.length) {
            Interpreter.run(this, stack, base);
        } else {
            runInNextPiece(stack, base);
        }
    }

    private void runInNextPiece(Stack stack, int base) {
        Stack piece = stack.withRoom(frameSlots + 2);
        int start = piece.top;
        stack.copy(base, piece, start, slots);
        stack.clear(base, base + slots);
        Interpreter.run(this, piece, start);
        piece.copy(start, stack, base, Kinds.slots(result));
        piece.references[start] = null;
    }
}
