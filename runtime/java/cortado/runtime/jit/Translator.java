package cortado.runtime.jit;

import static cortado.runtime.classfile.Opcodes.*;

import cortado.runtime.JitHelpers;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Pool;
import cortado.runtime.vm.ArrayClass;
import cortado.runtime.vm.CallLink;
import cortado.runtime.vm.FieldLink;
import cortado.runtime.vm.Instructions;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Link;
import cortado.runtime.vm.Links;
import cortado.runtime.vm.LoadedMethod;
import cortado.runtime.vm.Routine;
import cortado.runtime.vm.Sites;
import cortado.runtime.vm.ValueLink;

/** Compiles the instructions of one method that go on to the next. */
final class Translator {
    final Outline outline;

    private final Pass pass;
    private final Operands stack;
    private final Calls calls;
    private final LoadedMethod method;
    private final ClassFile file;
    private final Links links;

    /** Null unless the method is inlined. */
    private final Inliner inliner;

    private final int firstLocal;

    Translator(Pass pass, Outline outline, Inliner inliner) {
        this.pass = pass;
        this.outline = outline;
        this.inliner = inliner;
        method = outline.method;
        stack = pass.stack;
        calls = pass.calls;
        file = method.owner.file;
        links = method.owner.links;
        firstLocal = inliner == null ? 0 : inliner.firstLocal;
    }

    /** Makes the instruction at an offset in the bytecode the present one, and gives its opcode. */
    int moveTo(int pc) {
        calls.position = new Position(method, pc, inliner == null ? null : inliner.call);
        stack.unlock();
        stack.destination = null;
        return outline.opcodeAt(pc);
    }

    void instruction(int opcode, int pc) {
        int at = method.body.start + pc;
        int index = outline.localAt(pc);
        if (opcode == IINC) {
            load(index, Kinds.INT);
            stack.destination = find(index, Kinds.INT);
            pass.numbers.step(IADD, file.u1(at) == WIDE ? (short) file.u2(at + 4) : file.bytes[at + 2]);
            store(index);
        } else if (Outline.isStore(opcode)) {
            store(index);
        } else if (index >= 0) {
            load(index, Outline.kindOf(opcode));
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

    /** A return. Its result is made what the method's type allows. */
    void leave(boolean isLast) {
        pass.numbers.narrow(method.resultType);
        if (method.publishes()) {
            pass.accesses.fence(Stencils.STORE_FENCE);
        }
        stack.unlock();
        if (inliner == null) {
            pass.epilogue();
        } else {
            inliner.leave(isLast);
        }
    }

    /** Lets the result of an instruction go straight to the local that the next stores it in. */
    private void aimAtStore(int pc) {
        int opcode = outline.following(pc);
        if (Outline.isStore(opcode)) {
            stack.destination = find(outline.localAt(outline.next(pc)), Outline.kindOf(opcode));
        }
    }

    private boolean isOperand(int index) {
        return inliner != null && inliner.operands[index] >= 0;
    }

    private Local find(int index, int kind) {
        return isOperand(index) ? null : pass.plan.find(firstLocal + index, kind);
    }

    private void load(int index, int kind) {
        stack.push(isOperand(index) ? stack.get(inliner.operands[index]).copy()
                : Value.of(pass.plan.use(firstLocal + index, kind, calls.position)));
    }

    private void store(int index) {
        if (isOperand(index)) {
            stack.set(inliner.operands[index], stack.pop());
        } else {
            stack.assign(pass.plan.use(firstLocal + index, stack.peek(0).kind, calls.position));
        }
    }

    private Link resolve(int index, int key) {
        return Resolver.resolve(links, index, key);
    }

    private Object valueOf(int index, int key) {
        return ((ValueLink) resolve(index, key)).value;
    }

    private void constant(int opcode, int at) {
        if (opcode >= LDC) {
            int index = opcode == LDC ? file.u1(at + 1) : file.u2(at + 1);
            int kind = links.kindOf(index);
            if (file.pool.is(index, 1 << Pool.STRING | 1 << Pool.CLASS)) {
                calls.pushObject(valueOf(index, LDC));
            } else if (kind == Kinds.REFERENCE || file.pool.tag(index) == Pool.DYNAMIC) {
                interpret(at, "()".concat(kind == Kinds.REFERENCE ? "[I" : file.pool.memberType(index)));
            } else {
                stack.push(Value.constant(kind, links.bits(index)));
            }
        } else if (opcode >= BIPUSH) {
            stack.push(Value.constant(Kinds.INT, opcode == BIPUSH ? file.bytes[at + 1] : (short) file.u2(at + 1)));
        } else if (opcode >= LCONST_0) {
            stack.push(Value.constant(Instructions.constantKind(opcode), Instructions.constant(opcode)));
        } else if (opcode == ACONST_NULL) {
            stack.push(Value.constant(Kinds.REFERENCE, 0));
        } else if (opcode != NOP) {
            stack.push(Value.constant(Kinds.INT, opcode - ICONST_0));
        }
    }

    private void shuffle(int opcode) {
        if (opcode == SWAP) {
            stack.swap();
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
        int index = outline.next(pc) - pc > 2 ? file.u2(at + 1) : 0;
        switch (opcode) {
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> field(opcode, index, pc);
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE ->
                invoke((CallLink) resolve(index, opcode), pc);
            case INVOKEDYNAMIC -> {
                if (Sites.isBuiltIn(links, index)) {
                    invoke((CallLink) resolve(index, -at), pc);
                } else {
                    interpret(at, file.pool.memberType(index));
                }
            }
            case NEW -> pass.accesses.allocate((ValueLink) resolve(index, NEW));
            case NEWARRAY, ANEWARRAY -> {
                Object type = opcode == NEWARRAY ? ArrayClass.ofOperand(file.u1(at + 1)) : valueOf(index, opcode);
                calls.pushObject(type);
                calls.callHelper(JitHelpers.newArray(), 2, Kinds.REFERENCE);
                stack.peek(0).isNotNull = true;
                stack.peek(0).isByteArray = type == byte[].class;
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
            case CHECKCAST -> pass.accesses.cast((Class<?>) valueOf(index, CHECKCAST));
            case INSTANCEOF -> {
                calls.pushObject(valueOf(index, CHECKCAST));
                calls.callHelper(JitHelpers.instanceOf(), 2, Kinds.INT);
            }
            default -> {
                pass.accesses.checkNotNull(stack.peek(0));
                calls.callHelper(opcode == MONITORENTER ? JitHelpers.lock() : JitHelpers.unlock(), 1, Kinds.VOID);
            }
        }
    }

    private void field(int opcode, int index, int pc) {
        boolean stores = opcode == PUTSTATIC || opcode == PUTFIELD;
        FieldLink link = (FieldLink) resolve(index, stores ? method.keyOfStore(opcode) : opcode);
        String type = file.pool.memberType(index);
        if (!Accesses.isSimple(link)) {
            String rest = stores ? type.concat(")V") : ")".concat(type);
            interpret(method.body.start + pc, (opcode < GETFIELD ? "(" : "([I").concat(rest));
        } else if (stores) {
            pass.accesses.field(link);
        } else {
            aimAtStore(pc);
            pass.accesses.field(link);
            stack.peek(0).isByteArray = type.equals(Value.BYTE_ARRAY);
        }
    }

    /** Leaves an instruction to the interpreter. In its operands' descriptor, any array stands for a reference. */
    private void interpret(int at, String descriptor) {
        Routine routine = Instructions.asRoutine(method, at, descriptor);
        calls.pushObject(routine);
        calls.callRoutine(routine.kinds.length, routine.result);
    }

    private void invoke(CallLink link, int pc) {
        if (link.hasReceiver) {
            pass.accesses.checkNotNull(stack.peek(link.routine.kinds.length - 1));
            stack.unlock();
        } else {
            pass.accesses.prepare(link);
        }
        if (!Inliner.attempt(pass, link, firstLocal + method.body.maxLocals)) {
            aimAtStore(pc);
            if (!Intrinsics.attempt(pass, link.routine)) {
                calls.call(link);
            }
        }
    }
}
