package java.lang.reflect;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.runtime.Allocator;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import cortado.runtime.Proxies;
import cortado.runtime.vm.DefinedClass;
import cortado.runtime.vm.ProxyClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/** Hands out the proxy classes that the compiler has made. */
@SuppressWarnings("serial")
public class Proxy implements Serializable {
    private static final long serialVersionUID = -2222568056686623797L;

    protected InvocationHandler h;

    protected Proxy(InvocationHandler handler) {
        h = Objects.requireNonNull(handler);
    }

    @Reflects(Subject.PROXIES)
    public static Class<?> getProxyClass(ClassLoader loader, Class<?>... interfaces) {
        for (int i = 0; i < interfaces.length; i++) {
            if (!interfaces[i].isInterface()) {
                throw new IllegalArgumentException(interfaces[i].getName() + " is not an interface");
            }
            if (Arrays.asList(interfaces).indexOf(interfaces[i]) < i) {
                throw new IllegalArgumentException("repeated interface: " + interfaces[i].getName());
            }
            if (Build.LOADS_CLASSES && interfaces[i].loaded != null) {
                checkLoaded(interfaces[i], loader);
            }
        }
        Class<?> proxy = Proxies.find(interfaces);
        if (Build.LOADS_CLASSES && proxy == null && ProxyClass.canImplement(interfaces)) {
            return ProxyClass.of(loader, interfaces);
        }
        if (proxy == null && interfaces.length == 1) {
            throw Classes.leftOut("a proxy for", interfaces[0]);
        }
        if (proxy == null) {
            throw new LinkageError("the program was built without a proxy for " + Arrays.toString(interfaces)
                    + "; write that list somewhere as an array of class literals");
        }
        return proxy;
    }

    @Reflects(Subject.PROXIES)
    public static Object newProxyInstance(ClassLoader loader, Class<?>[] interfaces, InvocationHandler handler) {
        Objects.requireNonNull(handler);
        Class<?> type = getProxyClass(loader, interfaces);
        Classes.initialize(type);
        Proxy proxy = (Proxy) Allocator.newInstance(type);
        proxy.h = handler;
        return proxy;
    }

    public static boolean isProxyClass(Class<?> type) {
        return type.getSuperclass() == Proxy.class
                && (Proxies.find(type.getInterfaces()) == type || Build.LOADS_CLASSES && type.loaded instanceof ProxyClass);
    }

    public static InvocationHandler getInvocationHandler(Object proxy) {
        if (!(Objects.requireNonNull(proxy) instanceof Proxy instance)) {
            throw new IllegalArgumentException("not a proxy instance");
        }
        return instance.h;
    }

    private static void checkLoaded(Class<?> type, ClassLoader loader) {
        if (DefinedClass.of(type).file.permitted != null) {
            throw new IllegalArgumentException(type.getName() + " is a sealed interface");
        }
        if (!isVisible(type, loader)) {
            throw new IllegalArgumentException(type.getName() + " is not visible from the class loader");
        }
        if (!Modifier.isPublic(type.accessFlags) && type.getClassLoader() != loader) {
            throw new IllegalArgumentException("non-public interface is not defined by the given loader");
        }
    }

    private static boolean isVisible(Class<?> type, ClassLoader loader) {
        try {
            return Class.forName(type.getName(), false, loader) == type;
        } catch (ClassNotFoundException missing) {
            return false;
        }
    }

    static Object invokeDefault(Object proxy, Method method, Object[] arguments, Class<?> caller) throws Throwable {
        getInvocationHandler(proxy);
        if (!method.isDefault()) {
            throw new IllegalArgumentException("\"" + method + "\" is not a default method");
        }
        try {
            return Invocations.ofDefault(method).invoke(proxy, arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
