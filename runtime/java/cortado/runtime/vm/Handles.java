package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.LDC;

import cortado.runtime.Classes;
import cortado.runtime.Dynamic;
import cortado.runtime.Exceptions;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Pool;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VariableAccess;

/** Method handles in loaded code, and the calls and constants that only a bootstrap method can link. */
final class Handles {
    private Handles() {}

    /** A call of a handle that takes any descriptor (JVMS 2.9.3); null if it is not one. */
    static Routine polymorphic(Linker linker, Class<?> named, String name, String descriptor) {
        boolean invokes = named == MethodHandle.class && (name.equals("invoke") || name.equals("invokeExact"));
        if (!invokes && (named != VarHandle.class || !VariableAccess.isMode(name))) {
            return null;
        }
        return new Call(named, name, descriptor, Flags.PUBLIC, typeOf(linker, descriptor), null);
    }

    static Routine site(Links links, int index) {
        String descriptor = links.file.pool.memberType(index);
        MethodType type = typeOf(links.linker, descriptor);
        return new Call(null, null, descriptor, Flags.STATIC, type, (CallSite) bootstrap(links, index, type));
    }

    static Object constant(Links links, int index) {
        Pool pool = links.file.pool;
        if (pool.tag(index) == Pool.METHOD_TYPE) {
            return typeOf(links.linker, pool.methodType(index));
        } else if (pool.tag(index) == Pool.METHOD_HANDLE) {
            return handle(links, index);
        }
        Class<?> type = links.linker.namespace.ofType(pool.memberType(index), 0);
        Object value = bootstrap(links, index, type);
        Object converted = type.isPrimitive() ? java.lang.reflect.Boxes.widen(value, type) : value;
        Sites.require(type.isPrimitive() ? converted != null : value == null || type.isInstance(value));
        return converted;
    }

    private static Object bootstrap(Links links, int index, Object type) {
        int[] bootstrap = Sites.bootstrapOf(links, index);
        Object[] constants = new Object[bootstrap.length - 1];
        for (int i = 0; i < constants.length; i++) {
            constants[i] = valueOf(links, bootstrap[1 + i]);
        }
        MethodHandle method = (MethodHandle) valueOf(links, bootstrap[0]);
        return Dynamic.bootstrap(method, links.linker.caller, links.file.pool.memberName(index), type, constants);
    }

    private static Object valueOf(Links links, int index) {
        int kind = links.kindOf(index);
        if (kind == Kinds.REFERENCE || links.file.pool.tag(index) == Pool.DYNAMIC) {
            return ((ValueLink) links.resolve(index, LDC)).value;
        }
        return Boxed.box(links.bits(index), "IJFD".charAt(kind));
    }

    private static Object handle(Links links, int index) {
        Pool pool = links.file.pool;
        // It fails as the instruction would.
        links.ofHandle(index);
        int kind = pool.handleKind(index);
        int member = pool.handleMember(index);
        Class<?> holder = links.type(pool.memberClass(member));
        Class<?> caller = links.linker.caller;
        String name = pool.memberName(member);
        try {
            if (kind < Pool.REF_INVOKE_VIRTUAL) {
                Class<?> type = links.linker.namespace.ofType(pool.memberType(member), 0);
                return Dynamic.fieldHandle(holder, name, type, kind, caller);
            }
            MethodType type = typeOf(links.linker, pool.memberType(member));
            return kind == Pool.REF_NEW_INVOKE_SPECIAL ? Dynamic.constructorHandle(holder, name, type, kind, caller)
                    : Dynamic.methodHandle(holder, name, type, kind, caller);
        } catch (ReflectiveOperationException missing) {
            throw new LinkageError(missing.getMessage().concat(Classes.advice(holder.getName())), missing);
        }
    }

    private static MethodType typeOf(Linker linker, String descriptor) {
        Class<?> result = Classes.ofResult(linker.caller, descriptor);
        return MethodType.methodType(result, Classes.ofParameters(linker.caller, descriptor));
    }

    /** A call of the handle that is its receiver, or of the target of a call site. */
    private static final class Call extends Routine {
        private final MethodType type;
        private final CallSite site;

        Call(Class<?> holder, String name, String descriptor, int flags, MethodType type, CallSite site) {
            super(holder, name, descriptor, flags);
            this.type = type;
            this.site = site;
        }

        @Override
        void run(Stack stack, int base) {
            try {
                Object[] arguments = Boxed.arguments(this, stack, base);
                Object value = call(site != null ? null : stack.references[base], arguments);
                Boxed.give(this, type.returnType(), stack, base, value);
            } catch (Throwable thrown) {
                Exceptions.raiseAgain(thrown);
            }
        }

        private Object call(Object receiver, Object[] arguments) throws Throwable {
            if (site != null) {
                return Dynamic.invokeSite(site, type, arguments);
            } else if (receiver instanceof VarHandle variable) {
                return VariableAccess.perform(variable, name, type.returnType(), arguments);
            }
            return name.equals("invoke") ? Dynamic.invoke((MethodHandle) receiver, type, arguments)
                    : Dynamic.invokeExactly((MethodHandle) receiver, type, arguments);
        }
    }
}
