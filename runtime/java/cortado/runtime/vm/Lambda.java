package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.NEW;

import cortado.runtime.Allocator;
import cortado.runtime.Build;
import cortado.runtime.Fences;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Pool;
import java.io.Serializable;

/** The call site that makes a lambda. Its class has a field for each captured value, and adapters for methods. */
final class Lambda extends Routine {
    // The bootstrap method's arguments.
    private static final int ERASED_TYPE = 1;
    private static final int TARGET = 2;
    private static final int TYPE = 3;
    private static final int OPTIONS = 4;

    private static final int SERIALIZABLE = 1;
    private static final int MARKERS = 2;
    private static final int BRIDGES = 4;

    /** Threads race for it, and at worst give two classes one name. */
    private static int count;

    private final LoadedClass type;
    private final Variable[] captured;

    /** The one instance, if it captures nothing. */
    private Object shared;

    Lambda(Links links, String method, String descriptor, int[] bootstrap) {
        super(descriptor);
        Pool pool = links.file.pool;
        int options = bootstrap.length > OPTIONS ? pool.intBits(bootstrap[OPTIONS]) : 0;
        int next = OPTIONS + 1;
        int markers = (options & MARKERS) != 0 ? pool.intBits(bootstrap[next++]) : 0;
        Sites.require(result == Kinds.REFERENCE && markers >= 0 && markers < bootstrap.length);
        Class<?>[] interfaces = new Class<?>[1 + markers + (options & SERIALIZABLE)];
        interfaces[interfaces.length - 1] = Serializable.class;
        interfaces[0] = links.linker.namespace.ofType(Kinds.result(descriptor), 0);
        for (int i = 1; i <= markers; i++) {
            interfaces[i] = links.type(bootstrap[next++]);
        }
        for (Class<?> implemented : interfaces) {
            Sites.require(implemented.isInterface());
        }

        String[] capturedTypes = Kinds.parameters(descriptor, 0);
        char[] letters = new char[capturedTypes.length];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = capturedTypes[i].charAt(0);
        }
        String className = Texts.join(links.linker.caller.getName(), "$$Lambda$", Texts.decimal(++count));
        int classFlags = Flags.FINAL | Flags.SYNTHETIC;
        type = new LoadedClass(links.linker.namespace, className, classFlags, Object.class, interfaces, letters);
        type.creator = links.linker.caller;
        captured = new Variable[letters.length];
        for (int i = 0; i < letters.length; i++) {
            captured[i] = new Variable(type.mirror, letters[i], 0, null, type.fields.offsets[i]);
        }

        int bridges = (options & BRIDGES) != 0 ? pool.intBits(bootstrap[next++]) : 0;
        Sites.require(bridges >= 0 && bridges < bootstrap.length);
        Routine[] methods = new Routine[1 + bridges];
        for (int i = 0; i < methods.length; i++) {
            String erased = pool.methodType(bootstrap[i == 0 ? ERASED_TYPE : next++]);
            methods[i] = adapter(links, bootstrap, method, erased, capturedTypes);
        }
        type.methods = methods;
    }

    @Override
    void run(Stack stack, int base) {
        Object instance = shared;
        if (instance == null) {
            type.initialize();
            instance = Allocator.newInstance(type.mirror);
            int at = base;
            for (Variable field : captured) {
                at = field.store(instance, stack, at);
            }
            Fences.storeStore();
            shared = captured.length == 0 ? instance : null;
        }
        stack.references[base] = instance;
    }

    private Routine adapter(Links links, int[] bootstrap, String method, String erased, String[] capturedTypes) {
        Pool pool = links.file.pool;
        int kind = pool.handleKind(bootstrap[TARGET]);
        int member = pool.handleMember(bootstrap[TARGET]);
        Sites.require(kind >= Pool.REF_INVOKE_VIRTUAL);
        boolean constructs = kind == Pool.REF_NEW_INVOKE_SPECIAL;
        String holder = kind == Pool.REF_INVOKE_SPECIAL ? links.file.name : pool.className(pool.memberClass(member));
        String named = Kinds.descriptorOf(holder);
        boolean hasReceiver = !constructs && kind != Pool.REF_INVOKE_STATIC;
        String[] wanted = Kinds.parameters(pool.memberType(member), hasReceiver ? 1 : 0);
        if (hasReceiver) {
            wanted[0] = named;
        }
        String exact = pool.methodType(bootstrap[TYPE]);
        String[] given = Kinds.parameters(erased, capturedTypes.length);
        String[] promised = Kinds.parameters(exact, capturedTypes.length);
        Sites.require(given.length == wanted.length && promised.length == wanted.length);

        Adapter adapter = new Adapter(type.mirror, method, erased, Flags.PUBLIC, links.ofHandle(bootstrap[TARGET]));
        adapter.captured = captured;
        adapter.allocation = constructs ? (ValueLink) links.resolve(pool.memberClass(member), NEW) : null;
        adapter.arguments = new Conversion[wanted.length];
        for (int i = 0; i < wanted.length; i++) {
            if (i < capturedTypes.length) {
                given[i] = promised[i] = capturedTypes[i];
            }
            adapter.arguments[i] = new Conversion(links.linker, given[i], promised[i], wanted[i]);
        }
        String produced = constructs ? named : Kinds.result(pool.memberType(member));
        adapter.outcome = new Conversion(links.linker, produced, produced, Kinds.result(erased));
        adapter.onlyCasts = Build.FOR_SPEED && kind == Pool.REF_INVOKE_STATIC && adapter.needsOnlyCasts();
        return adapter;
    }
}
