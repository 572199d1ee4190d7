package cortado.runtime.vm;

import cortado.runtime.Atomics;
import cortado.runtime.Build;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Strings;
import cortado.runtime.verify.Verifier;
import java.security.ProtectionDomain;

/** A class that a loader has defined from a class file. */
public final class DefinedClass extends LoadedClass {
    public final ClassFile file;
    public final ProtectionDomain domain;
    public final Links links;

    /** For each place in the table of virtual methods, the method that calls name. A superclass's come first. */
    Routine[] virtuals;

    private Class<?> nestHost;

    DefinedClass(Namespace namespace, ClassFile file, ProtectionDomain domain) {
        super(namespace);
        this.file = file;
        this.domain = domain;
        Verifier.checkSupertypes(file, new Surroundings(namespace, file.name));
        Class<?>[] interfaces = new Class<?>[file.interfaces.length];
        for (int i = 0; i < interfaces.length; i++) {
            interfaces[i] = namespace.load(file.interfaces[i]);
        }
        Class<?> parent = namespace.load(file.superName);
        create(Strings.dotted(file.name), file.flags, parent, interfaces, types(0), types(Flags.STATIC));
        links = new Links(this);
        Routine[] declared = new Routine[file.methods.length];
        for (int i = 0; i < declared.length; i++) {
            Member method = file.methods[i];
            declared[i] = method.code != null ? new LoadedMethod(this, method, i)
                    : new Failing(mirror, method.name, method.descriptor, method.flags);
        }
        methods = declared;
        if (!mirror.isInterface()) {
            fillTable();
        }
    }

    /** Null if the class has no class file, or is of the image. */
    public static DefinedClass of(Class<?> type) {
        return Build.LOADS_CLASSES && type.loaded instanceof DefinedClass defined ? defined : null;
    }

    /** The frame of the instruction at an offset in the class file. */
    public StackTraceElement frameAt(int offset) {
        for (Member method : file.methods) {
            if (method.code != null && offset < method.code.start + method.code.length) {
                int line = method.code.lineAt(offset - method.code.start);
                return new StackTraceElement(mirror.getName(), method.name, file.sourceFile, line);
            }
        }
        return null;
    }

    /** A class whose claim to a nest the host does not confirm is its own host (JVMS 5.4.4). */
    @Override
    public Class<?> nestHost() {
        if (nestHost == null) {
            nestHost = file.nestHost == null ? mirror : confirmedHost();
        }
        return nestHost;
    }

    @Override
    Variable field(String name, String descriptor) {
        for (int i = 0; i < file.fields.length; i++) {
            if (file.fields[i].name.equals(name) && file.fields[i].descriptor.equals(descriptor)) {
                return fieldAt(i);
            }
        }
        return null;
    }

    Variable fieldAt(int index) {
        Member field = file.fields[index];
        boolean isStatic = (field.flags & Flags.STATIC) != 0;
        int offset = (isStatic ? statics : fields).offsets[index];
        return new Variable(mirror, field.descriptor.charAt(0), field.flags, isStatic ? mirror : null, offset);
    }

    @Override
    void verify() {
        Verifier.checkCode(file, new Surroundings(namespace, file.name));
        for (Routine method : methods) {
            if (method instanceof LoadedMethod loaded) {
                loaded.resolveHandlers();
            }
        }
        file.pool.trim();
    }

    @Override
    void runInitializer() {
        for (int i = 0; i < file.fields.length; i++) {
            int constant = file.fields[i].constantValue;
            if (constant != 0) {
                Variable field = fieldAt(i);
                if (field.kind == Kinds.REFERENCE) {
                    Atomics.storeReference(mirror, field.offset, file.pool.string(constant).intern());
                } else {
                    field.storeBits(mirror, links.bits(constant));
                }
            }
        }
        Routine initializer = method(Descriptors.INITIALIZER, "()V");
        if (initializer != null) {
            Stack.open(initializer).callForInt(initializer);
        }
    }

    private char[] types(int isStatic) {
        char[] types = new char[file.fields.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = (file.fields[i].flags & Flags.STATIC) == isStatic ? file.fields[i].descriptor.charAt(0) : 0;
        }
        return types;
    }

    /** Each method that may be overridden has a place of its own, even if it overrides another. */
    private void fillTable() {
        DefinedClass parent = of(mirror.getSuperclass());
        int inherited = parent == null ? 0 : parent.virtuals.length;
        int count = inherited;
        for (Routine method : methods) {
            count += Selection.canVary(method) ? 1 : 0;
        }
        virtuals = new Routine[count];
        Routine[] table = new Routine[count];
        for (int i = 0; i < inherited; i++) {
            Routine named = virtuals[i] = parent.virtuals[i];
            boolean isDeclared = method(named.name, named.descriptor) != null;
            table[i] = isDeclared ? Selection.select(mirror, named) : parent.mirror.routines[i];
        }
        for (Routine method : methods) {
            if (Selection.canVary(method)) {
                table[inherited] = virtuals[inherited++] = method;
            }
        }
        mirror.describeMethods(table);
    }

    private Class<?> confirmedHost() {
        DefinedClass host;
        try {
            host = of(namespace.load(file.nestHost));
        } catch (LinkageError unloadable) {
            return mirror;
        }
        boolean confirms = host != null && Selection.sharePackage(mirror, host.mirror)
                && Surroundings.lists(host.file.nestMembers, file.name);
        return confirms ? host.mirror : mirror;
    }
}
