package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.ANEWARRAY;
import static cortado.runtime.classfile.Opcodes.CHECKCAST;
import static cortado.runtime.classfile.Opcodes.GETFIELD;
import static cortado.runtime.classfile.Opcodes.GETSTATIC;
import static cortado.runtime.classfile.Opcodes.INVOKEINTERFACE;
import static cortado.runtime.classfile.Opcodes.INVOKESPECIAL;
import static cortado.runtime.classfile.Opcodes.INVOKESTATIC;
import static cortado.runtime.classfile.Opcodes.INVOKEVIRTUAL;
import static cortado.runtime.classfile.Opcodes.LDC;
import static cortado.runtime.classfile.Opcodes.NEW;
import static cortado.runtime.classfile.Opcodes.PUTFIELD;
import static cortado.runtime.classfile.Opcodes.PUTSTATIC;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Fences;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Code;
import cortado.runtime.classfile.Opcodes;
import cortado.runtime.classfile.Pool;

/**
 * Resolves the constants of a class as they are first used, and keeps the results.
 *
 * <p>A <em>key</em> is the opcode of the use. For a store that may be to a final field it has {@link #MAY_ASSIGN} too.
 * For an {@code invokedynamic}, each of which has its own link, it is the instruction's offset in the file, negated.
 */
public final class Links {
    static final int MAY_ASSIGN = 0x100;

    /** By the kind of a method handle, from 1 on. */
    private static final char[] HANDLE_OPCODES = {
        GETFIELD, GETSTATIC, PUTFIELD, PUTSTATIC,
        INVOKEVIRTUAL, INVOKESTATIC, INVOKESPECIAL, INVOKESPECIAL, INVOKEINTERFACE,
    };

    final Linker linker;
    final ClassFile file;

    private final Link[] known;

    /** A constant that has once failed to resolve always does (JVMS 5.4.3). */
    private LinkageError[] failures;

    Links(DefinedClass owner) {
        linker = new Linker(owner.mirror);
        file = owner.file;
        known = new Link[file.pool.size()];
    }

    /** For an instruction that is running. */
    @Inline
    @NoStackCheck
    @Unchecked
    Link get(int index, int key) {
        Link link = known[index];
        return link != null && link.key == key ? link : getSlowly(index, key);
    }

    /** For one that may never run. A failure is not remembered. */
    public Link resolve(int index, int key) {
        Link link = find(index, key);
        if (link != null) {
            return link;
        } else if (failures != null && failures[index] != null) {
            throw failures[index];
        }
        link = make(index, key);
        link.key = key;
        return keep(index, link);
    }

    /** The class that a constant names. */
    public Class<?> type(int index) {
        return (Class<?>) ((ValueLink) resolve(index, CHECKCAST)).value;
    }

    /** The bits of a constant number. */
    public long bits(int index) {
        boolean isWide = file.pool.is(index, 1 << Pool.LONG | 1 << Pool.DOUBLE);
        return isWide ? file.pool.longBits(index) : file.pool.intBits(index);
    }

    /** The kind of value that a loadable constant is. */
    public int kindOf(int index) {
        return switch (file.pool.tag(index)) {
            case Pool.INTEGER -> Kinds.INT;
            case Pool.LONG -> Kinds.LONG;
            case Pool.FLOAT -> Kinds.FLOAT;
            case Pool.DOUBLE -> Kinds.DOUBLE;
            case Pool.DYNAMIC -> Kinds.of(file.pool.memberType(index).charAt(0));
            default -> Kinds.REFERENCE;
        };
    }

    /** The link of the instruction that a method handle stands for. */
    Link ofHandle(int index) {
        return resolve(file.pool.handleMember(index), HANDLE_OPCODES[file.pool.handleKind(index) - 1]);
    }

    /**
     * Links a method's uses of the fields of classes that are loaded. Its handlers may have to run where the stack has
     * no room for that.
     */
    void resolveFields(LoadedMethod method) {
        Code body = method.body;
        for (int pc = 0; pc < body.length; pc += Opcodes.length(file.bytes, body.start, pc)) {
            int opcode = file.u1(body.start + pc);
            if (opcode >= GETSTATIC && opcode <= PUTFIELD) {
                resolveIfLoaded(file.u2(body.start + pc + 1), method.keyOf(opcode));
            }
        }
    }

    private void resolveIfLoaded(int index, int key) {
        try {
            if (linker.namespace.find(file.pool.className(file.pool.memberClass(index))) != null) {
                resolve(index, key);
            }
        } catch (LinkageError failure) {
            // It comes again if the instruction runs.
        }
    }

    @NoStackCheck
    private Link getSlowly(int index, int key) {
        Link link = find(index, key);
        return link != null ? link : getFirst(index, key);
    }

    private Link getFirst(int index, int key) {
        try {
            return resolve(index, key);
        } catch (LinkageError failure) {
            // Of the other failures, some are not those of resolution, and the rest would come again anyway.
            if (key == LDC || failure instanceof NoClassDefFoundError) {
                failures = failures != null ? failures : new LinkageError[known.length];
                failures[index] = failure;
            }
            throw failure;
        }
    }

    @Uninterruptible
    private Link find(int index, int key) {
        Link link = known[index];
        while (link != null && link.key != key) {
            link = link.next;
        }
        return link;
    }

    /** Of two threads that race, both use the first one's. */
    private synchronized Link keep(int index, Link link) {
        Link earlier = find(index, link.key);
        if (earlier != null) {
            return earlier;
        }
        link.next = known[index];
        Fences.storeStore();
        return known[index] = link;
    }

    private Link make(int index, int key) {
        Pool pool = file.pool;
        if (key < 0) {
            return new CallLink(Sites.link(this, index), CallLink.DIRECT);
        }
        int opcode = key & ~MAY_ASSIGN;
        return switch (opcode) {
            case CHECKCAST -> new ValueLink(linker.type(pool.className(index)));
            case ANEWARRAY -> new ValueLink(ArrayClass.of(type(index)));
            case NEW -> linker.allocation(type(index));
            case LDC -> new ValueLink(pool.tag(index) == Pool.CLASS ? type(index)
                    : pool.tag(index) == Pool.STRING ? pool.string(index).intern() : Sites.constant(this, index));
            default -> {
                Class<?> named = type(pool.memberClass(index));
                String name = pool.memberName(index);
                String descriptor = pool.memberType(index);
                yield opcode < INVOKEVIRTUAL ? linker.field(opcode, named, name, descriptor, key != opcode)
                        : linker.call(opcode, named, name, descriptor, pool.tag(index) == Pool.INTERFACE_METHOD);
            }
        };
    }
}
