package cortado.runtime.vm;

import cortado.runtime.Exceptions;
import cortado.runtime.Metadata;
import cortado.runtime.Proxies;
import cortado.runtime.classfile.Flags;
import java.lang.reflect.Members;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** A subclass of {@link Proxy} that the compiler did not foresee. Its methods are made as they are selected. */
public final class ProxyClass extends LoadedClass {
    private static int count;

    private final ProxyClass earlier;

    private ProxyClass(Namespace namespace, String name, Class<?>[] interfaces) {
        super(namespace, name, Flags.PUBLIC | Flags.FINAL, Proxy.class, interfaces, new char[0]);
        earlier = namespace.proxies;
    }

    /** Whether each of the interfaces is loaded or exported. */
    public static boolean canImplement(Class<?>[] interfaces) {
        for (Class<?> type : interfaces) {
            if (type.loaded == null && !Exports.has(type, Metadata.EXTENSIBLE)) {
                return false;
            }
        }
        return true;
    }

    public static synchronized Class<?> of(ClassLoader loader, Class<?>[] interfaces) {
        Namespace namespace = (loader != null ? loader : ClassLoader.getSystemClassLoader()).namespace();
        for (ProxyClass known = namespace.proxies; known != null; known = known.earlier) {
            if (Arrays.equals(known.interfaces, interfaces)) {
                return known.mirror;
            }
        }
        String prefix = "jdk.proxy2.";
        for (Class<?> type : interfaces) {
            if ((type.accessFlags & Flags.PUBLIC) == 0) {
                prefix = type.getName().substring(0, type.getName().lastIndexOf('.') + 1);
            }
        }
        return (namespace.proxies = new ProxyClass(namespace, prefix + "$Proxy" + count++, interfaces.clone())).mirror;
    }

    @Override
    Routine method(String name, String descriptor) {
        boolean isOfObject = name.equals("hashCode") || name.equals("equals") || name.equals("toString");
        Routine found = isOfObject ? forward(Object.class, name, descriptor) : null;
        for (Class<?> implemented : mirror.allInterfaces()) {
            found = found != null ? found : forward(implemented, name, descriptor);
        }
        return found;
    }

    private Routine forward(Class<?> holder, String name, String descriptor) {
        int record = Members.find(holder, Metadata.METHODS, name, descriptor);
        boolean isVirtual = record != 0
                && (Metadata.item(record, Metadata.MODIFIERS) & (Flags.STATIC | Flags.PRIVATE)) == 0;
        return isVirtual ? new Forwarder(mirror, Members.method(holder, record), descriptor) : null;
    }

    private static final class Forwarder extends Routine {
        private final Method method;

        Forwarder(Class<?> holder, Method method, String descriptor) {
            super(holder, method.getName(), descriptor, Flags.PUBLIC);
            this.method = method;
        }

        @Override
        void run(Stack stack, int base) {
            Object[] arguments = slots == 1 ? null : Boxed.arguments(this, stack, base);
            try {
                Object value = Proxies.callHandler((Proxy) stack.references[base], method, arguments);
                Boxed.give(this, method.getReturnType(), stack, base, value);
            } catch (Throwable thrown) {
                Exceptions.raiseAgain(thrown);
            }
        }
    }
}
