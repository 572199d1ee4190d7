package cortado.runtime;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.invoke.WrongMethodTypeException;

/** What compiled code calls for method handles, and for dynamic calls and constants (JVMS 5.4.3.5, 5.4.3.6). */
public final class Dynamic {
    // The kinds of handle.
    private static final int GET_FIELD = 1;
    private static final int GET_STATIC = 2;
    private static final int PUT_FIELD = 3;
    private static final int INVOKE_STATIC = 6;
    private static final int INVOKE_SPECIAL = 7;

    private Dynamic() {}

    static Object methodType(Class<?> result, Class<?>[] parameters) {
        return MethodType.methodType(result, parameters);
    }

    @Reflects(Subject.INHERITED_FIELDS)
    public static Object fieldHandle(Class<?> holder, String name, Class<?> type, int kind, Class<?> caller)
            throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = new MethodHandles.Lookup(caller);
        return switch (kind) {
            case GET_FIELD -> lookup.findGetter(holder, name, type);
            case GET_STATIC -> lookup.findStaticGetter(holder, name, type);
            case PUT_FIELD -> lookup.findSetter(holder, name, type);
            default -> lookup.findStaticSetter(holder, name, type);
        };
    }

    @Reflects(Subject.INHERITED_METHODS)
    public static Object methodHandle(Class<?> holder, String name, MethodType type, int kind, Class<?> caller)
            throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = new MethodHandles.Lookup(caller);
        return switch (kind) {
            case INVOKE_STATIC -> lookup.findStatic(holder, name, type);
            case INVOKE_SPECIAL -> lookup.findSpecial(holder, name, type, caller);
            default -> lookup.findVirtual(holder, name, type);
        };
    }

    @Reflects(Subject.CONSTRUCTORS)
    public static Object constructorHandle(Class<?> holder, String name, MethodType type, int kind, Class<?> caller)
            throws ReflectiveOperationException {
        return new MethodHandles.Lookup(caller).findConstructor(holder, type);
    }

    public static Object invoke(MethodHandle handle, MethodType type, Object[] arguments) throws Throwable {
        return handle.asType(type).body.apply(arguments);
    }

    public static Object invokeExactly(MethodHandle handle, MethodType type, Object[] arguments) throws Throwable {
        if (!handle.type().equals(type)) {
            throw new WrongMethodTypeException("expected " + handle.type() + " but found " + type);
        }
        return handle.body.apply(arguments);
    }

    public static Object invokeSite(CallSite site, MethodType type, Object[] arguments) throws Throwable {
        return invokeExactly(site.getTarget(), type, arguments);
    }

    /** @param type a method type for a call site, or a class for a constant */
    public static Object bootstrap(MethodHandle method, Class<?> caller, String name, Object type, Object[] constants) {
        Object[] arguments = new Object[3 + constants.length];
        arguments[0] = new MethodHandles.Lookup(caller);
        arguments[1] = name;
        arguments[2] = type;
        System.arraycopy(constants, 0, arguments, 3, constants.length);
        try {
            Object result = method.invokeWithArguments(arguments);
            return type instanceof MethodType ? java.util.Objects.requireNonNull((CallSite) result) : result;
        } catch (Error error) {
            throw error;
        } catch (Throwable failure) {
            throw new BootstrapMethodError("bootstrap method initialization exception", failure);
        }
    }

    static Object heldConstant(Object[] holder) {
        return holder[0];
    }

    static Object serializeLambda(Class<?> host, String interfaceName, String name, String erasedType,
            String targetClass, String targetName, String targetType, String type, int kind, Object[] captured) {
        return new SerializedLambda(
                host, interfaceName, name, erasedType, kind, targetClass, targetName, targetType, type, captured);
    }
}
