package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.Build;
import cortado.runtime.JitHelpers;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Pool;
import cortado.runtime.vm.ArrayClass;
import cortado.runtime.vm.CallLink;
import cortado.runtime.vm.FieldLink;
import cortado.runtime.vm.Instructions;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Links;
import cortado.runtime.vm.LoadedMethod;
import cortado.runtime.vm.Routine;
import cortado.runtime.vm.Sites;
import cortado.runtime.vm.ValueLink;

/**
 * Compiles the instructions of one method that go on to the next. Short methods that have only those are inlined, and
 * their locals are then operands of the caller.
 */
final class Translator {
    private static final long TABLE = Build.fieldOffset(Class.class, "routines");

    private static final int LONGEST_INLINED = 48;
    private static final int DEEPEST_INLINING = 3;

    private final Pass pass;
    private final Operands stack;
    private final Calls calls;
    private final LoadedMethod method;
    private final ClassFile file;
    private final Links links;

    /** For an inlined method: its call, how deep that is, and the operand that stands for each local. */
    private Position outer;

    private int depth;
    private int[] locals;

    Translator(Pass pass, LoadedMethod method) {
        this.pass = pass;
        this.method = method;
        stack = pass.stack;
        calls = pass.calls;
        file = method.owner.file;
        links = method.owner.links;
    }

    /** Makes the instruction at an offset in the bytecode the present one, and gives its opcode. */
    int moveTo(int pc) {
        calls.position = new Position(method, pc, outer);
        stack.unlock();
        stack.destination = null;
        return file.u1(method.body.start + pc);
    }

    int next(int pc) {
        return pc + length(file.bytes, method.body.start, pc);
    }

    void instruction(int pc) {
        int opcode = moveTo(pc);
        int at = method.body.start + pc;
        int index = localOf(at);
        opcode = opcode == WIDE ? file.u1(at + 1) : opcode;
        if (opcode == IINC) {
            load(index, Kinds.INT, pc);
            stack.push(Value.constant(Kinds.INT, file.u1(at) == WIDE ? (short) file.u2(at + 4) : file.bytes[at + 2]));
            stack.destination = stack.peek(1).local != null && locals == null ? stack.peek(1).local : null;
            pass.numbers.compute(IADD);
            store(index, pc);
        } else if (index >= 0 && opcode < IALOAD) {
            load(index, opcode < ILOAD_0 ? opcode - ILOAD : opcode - ILOAD_0 >> 2, pc);
        } else if (index >= 0) {
            store(index, pc);
        } else if (opcode < ILOAD) {
            constant(opcode, at);
        } else if (opcode < ISTORE) {
            aimAtStore(pc);
            pass.accesses.loadElement(opcode - IALOAD);
        } else if (opcode < POP) {
            pass.accesses.storeElement(opcode - IASTORE);
        } else if (opcode < IADD) {
            shuffle(opcode);
        } else if (opcode < IFEQ) {
            aimAtStore(pc);
            pass.numbers.compute(opcode);
        } else {
            onObject(opcode, pc);
        }
    }

    /** Makes the result of a return what its method's type allows. */
    void beforeReturn() {
        pass.numbers.narrow(method.resultType);
        if (method.publishes()) {
            pass.accesses.fence(Stencils.STORE_FENCE);
        }
    }

    /** The local that the instruction at an offset in the file names, or -1. */
    private int localOf(int at) {
        int opcode = file.u1(at);
        int load = opcode >= ISTORE ? opcode - (ISTORE - ILOAD) : opcode;
        return opcode == WIDE ? file.u2(at + 2) : opcode == IINC || load >= ILOAD && load < ILOAD_0 ? file.u1(at + 1)
                : load >= ILOAD_0 && load < IALOAD ? load - ILOAD_0 & 3 : -1;
    }

    /** Lets the result of an instruction go straight to the local that the next stores it in. */
    private void aimAtStore(int pc) {
        int next = next(pc);
        int opcode = file.u1(method.body.start + next);
        if (locals == null && opcode >= ISTORE && opcode < IASTORE && pass.plan.labels[next] == null) {
            stack.destination = pass.plan.find(localOf(method.body.start + next), opcode < ISTORE_0 ? opcode - ISTORE : opcode - ISTORE_0 >> 2);
        }
    }

    private void load(int index, int kind, int pc) {
        stack.push(locals != null ? stack.get(locals[index]).copy() : Value.of(pass.plan.use(index, kind, pc)));
    }

    private void store(int index, int pc) {
        if (locals != null) {
            stack.set(locals[index], stack.pop());
        } else {
            stack.assign(pass.plan.use(index, stack.peek(0).kind, pc));
        }
    }

    private void constant(int opcode, int at) {
        if (opcode >= LDC) {
            int index = opcode == LDC ? file.u1(at + 1) : file.u2(at + 1);
            int kind = links.kindOf(index);
            if (file.pool.is(index, 1 << Pool.STRING | 1 << Pool.CLASS)) {
                calls.pushObject(((ValueLink) links.resolve(index, LDC)).value);
            } else if (kind == Kinds.REFERENCE || file.pool.tag(index) == Pool.DYNAMIC) {
                interpret(at, "()".concat(kind == Kinds.REFERENCE ? "[I" : file.pool.memberType(index)));
            } else {
                stack.push(Value.constant(kind, links.bits(index)));
            }
        } else if (opcode >= LCONST_0 && opcode < BIPUSH) {
            stack.push(Value.constant(Instructions.constantKind(opcode), Instructions.constant(opcode)));
        } else if (opcode == ACONST_NULL) {
            stack.push(Value.constant(Kinds.REFERENCE, 0));
        } else if (opcode != NOP) {
            stack.push(Value.constant(Kinds.INT, opcode == BIPUSH ? file.bytes[at + 1] : opcode == SIPUSH ? (short) file.u2(at + 1) : opcode - ICONST_0));
        }
    }

    private void shuffle(int opcode) {
        if (opcode == SWAP) {
            stack.insert(stack.size - 2, stack.pop());
        } else if (opcode < DUP) {
            stack.size -= stack.count(0, 1 + opcode - POP);
        } else {
            int copied = stack.count(0, opcode < DUP2 ? 1 : 2);
            int place = stack.size - copied - stack.count(copied, (opcode - DUP) % 3);
            for (int i = 0; i < copied; i++) {
                stack.insert(place, stack.peek(i).copy());
            }
        }
    }

    private void onObject(int opcode, int pc) {
        int at = method.body.start + pc;
        int index = next(pc) - pc > 2 ? file.u2(at + 1) : 0;
        switch (opcode) {
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> {
                boolean stores = opcode == PUTSTATIC || opcode == PUTFIELD;
                FieldLink link = (FieldLink) links.resolve(index, stores ? method.keyOfStore(opcode) : opcode);
                if (!Accesses.isSimple(link)) {
                    String type = file.pool.memberType(index);
                    interpret(at, (opcode < GETFIELD ? "(" : "([I").concat(stores ? type.concat(")V") : ")".concat(type)));
                    return;
                } else if (!stores) {
                    aimAtStore(pc);
                }
                pass.accesses.field(link);
            }
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE -> invoke((CallLink) links.resolve(index, opcode), pc);
            case INVOKEDYNAMIC -> {
                if (Sites.isBuiltIn(links, index)) {
                    invoke((CallLink) links.resolve(index, -at), pc);
                } else {
                    interpret(at, file.pool.memberType(index));
                }
            }
            case NEW -> pass.accesses.allocate((ValueLink) links.resolve(index, NEW));
            case NEWARRAY, ANEWARRAY -> {
                calls.pushObject(opcode == NEWARRAY ? ArrayClass.ofOperand(file.u1(at + 1)) : ((ValueLink) links.resolve(index, opcode)).value);
                calls.callHelper(JitHelpers.newArray(), 2, Kinds.REFERENCE);
                stack.peek(0).isNotNull = true;
            }
            case MULTIANEWARRAY -> {
                String lengths = ")[I";
                for (int i = file.u1(at + 3); i > 0; i--) {
                    lengths = "I".concat(lengths);
                }
                interpret(at, "(".concat(lengths));
            }
            case ARRAYLENGTH -> {
                aimAtStore(pc);
                pass.accesses.length();
            }
            case CHECKCAST -> pass.accesses.cast(links.type(index));
            case INSTANCEOF -> {
                calls.pushObject(links.type(index));
                calls.callHelper(JitHelpers.instanceOf(), 2, Kinds.INT);
            }
            default -> {
                pass.accesses.checkNotNull(stack.peek(0));
                calls.callHelper(opcode == MONITORENTER ? JitHelpers.lock() : JitHelpers.unlock(), 1, Kinds.VOID);
            }
        }
    }

    /** Leaves an instruction to the interpreter. In the descriptor of its operands, any array stands for a reference. */
    private void interpret(int at, String descriptor) {
        Routine routine = Instructions.asRoutine(method, at, descriptor);
        calls.pushObject(routine);
        calls.callRoutine(routine.kinds.length, routine.result);
    }

    private void invoke(CallLink link, int pc) {
        Routine routine = link.routine;
        int count = routine.kinds.length;
        if (link.hasReceiver) {
            pass.accesses.checkNotNull(stack.peek(count - 1));
            stack.unlock();
        } else {
            pass.accesses.prepare(link);
        }
        if (routine.holder == Object.class && routine.name.equals(Descriptors.CONSTRUCTOR)) {
            stack.pop();
            return;
        } else if (link.place == CallLink.DIRECT && routine instanceof LoadedMethod callee && canInline(callee)) {
            new Translator(pass, callee).inline(calls.position, depth + 1);
            return;
        }
        aimAtStore(pc);
        if (routine.holder == Math.class && routine.name.equals("sqrt") && Stencils.has(Stencils.SQUARE_ROOT + Kinds.DOUBLE)) {
            pass.numbers.unary(Stencils.SQUARE_ROOT + Kinds.DOUBLE, Kinds.DOUBLE);
            return;
        }
        if (link.place == CallLink.DIRECT) {
            calls.pushObject(routine);
        } else if (link.place == CallLink.BY_SEARCH) {
            Local destination = stack.destination;
            stack.destination = null;
            stack.push(stack.peek(count - 1).copy());
            calls.pushObject(link);
            calls.callHelper(JitHelpers.search(), 2, Kinds.REFERENCE);
            stack.destination = destination;
        } else {
            stack.push(stack.peek(count - 1).copy());
            calls.follow(0);
            calls.follow(TABLE);
            calls.follow(Object[].class.baseBytes + link.place * Build.WORD_BYTES);
        }
        calls.callRoutine(count, routine.result);
    }

    private boolean canInline(LoadedMethod callee) {
        if (depth == DEEPEST_INLINING || callee.body.length > LONGEST_INLINED || callee.body.handlers.length > 0
                || callee.is(Flags.SYNCHRONIZED) || stack.size + callee.body.maxLocals > Long.SIZE / 4 || Policy.isExcluded(callee)) {
            return false;
        }
        callee.owner.link();
        byte[] code = callee.owner.file.bytes;
        for (int pc = 0; ; pc += length(code, callee.body.start, pc)) {
            int opcode = code[callee.body.start + pc] & 0xff;
            if (opcode >= IFEQ && opcode <= RETURN || opcode == ATHROW || opcode >= MONITORENTER) {
                return opcode >= IRETURN && opcode <= RETURN;
            }
        }
    }

    private void inline(Position call, int level) {
        outer = call;
        depth = level;
        int floor = stack.size - method.kinds.length;
        locals = new int[method.body.maxLocals];
        for (int local = 0, argument = 0, nextArgument = 0; local < locals.length; local++) {
            if (local == nextArgument && argument < method.kinds.length) {
                nextArgument += Kinds.slots(method.kinds[argument]);
                locals[local] = floor + argument++;
            } else {
                locals[local] = stack.size;
                stack.push(Value.constant(Kinds.INT, 0));
            }
        }
        for (int pc = 0, opcode; (opcode = moveTo(pc)) < IRETURN || opcode > RETURN; pc = next(pc)) {
            instruction(pc);
        }
        beforeReturn();
        Value result = method.result == Kinds.VOID ? null : stack.pop();
        stack.size = floor;
        if (result != null) {
            stack.push(result);
        }
    }
}
