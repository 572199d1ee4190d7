package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import java.lang.reflect.Members;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;

/** The proxy classes that the compiler has made, and what their methods call. */
public final class Proxies {
    private Proxies() {}

    /** Null if there is none for exactly these interfaces. */
    public static Class<?> find(Class<?>[] interfaces) {
        for (Address entry = Image.proxies; !entry.loadWord(0).isZero(); entry = entry.plus(WORD_BYTES)) {
            Class<?> proxy = (Class<?>) entry.loadWord(0).toObject();
            if (Arrays.equals(proxy.getInterfaces(), interfaces)) {
                return proxy;
            }
        }
        return Parts.modules() ? ModuleLoader.findProxy(interfaces) : null;
    }

    static Object method(Class<?> holder, String name, String descriptor) {
        return Members.method(holder, Members.find(holder, Metadata.METHODS, name, descriptor));
    }

    public static Object callHandler(Proxy proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return Proxy.getInvocationHandler(proxy).invoke(proxy, method, arguments);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            for (Class<?> declared : method.getExceptionTypes()) {
                if (declared.isInstance(checked)) {
                    throw checked;
                }
            }
            throw new UndeclaredThrowableException(checked);
        }
    }
}
