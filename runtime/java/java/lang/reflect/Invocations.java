package java.lang.reflect;

import cortado.annotation.Needs;
import cortado.annotation.Since;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import jdk.internal.reflect.ConstructorAccessor;
import jdk.internal.reflect.MethodAccessor;

/** Calls a method or constructor through the invoker that the compiler made for it. */
@SuppressWarnings("exports")
public final class Invocations implements MethodAccessor, ConstructorAccessor {
    private static final Object[] NO_ARGUMENTS = {};

    /** The class of the method, or of the instances to make. */
    private final Class<?> holder;

    private final Class<?>[] parameters;
    private final boolean isStatic;
    private final int target;

    private Invocations(Class<?> holder, Executable member, int position) {
        this.holder = holder;
        parameters = member.getSharedParameterTypes();
        isStatic = Modifier.isStatic(member.getModifiers());
        boolean cannotRun = member instanceof Constructor && Modifier.isAbstract(holder.getModifiers());
        target = cannotRun ? 0 : Members.targetOf(member.getDeclaringClass(), Members.recordOf(member), position);
    }

    @Needs("method-calls")
    public static Invocations of(Method method) {
        return new Invocations(method.getDeclaringClass(), method, Metadata.TARGET);
    }

    /** Calls that ignore overriding. */
    @Needs("exact-calls")
    public static Invocations exactly(Method method) {
        boolean isPrivate = Modifier.isPrivate(method.getModifiers());
        return isPrivate ? of(method) : ofDefault(method);
    }

    /** Makes instances of {@code type}, which for serialisation may be a subclass of the constructor's. */
    @Needs("construction")
    public static Invocations of(Class<?> type, Constructor<?> constructor) {
        return new Invocations(type, constructor, Metadata.TARGET);
    }

    @Needs("method-calls")
    static Invocations ofDefault(Method method) {
        return new Invocations(method.getDeclaringClass(), method, Metadata.EXACT_TARGET);
    }

    @Override
    public Object invoke(Object receiver, Object[] arguments) throws InvocationTargetException {
        if (isStatic) {
            Classes.initialize(holder);
        } else if (!holder.isInstance(java.util.Objects.requireNonNull(receiver))) {
            throw new IllegalArgumentException("object is not an instance of declaring class");
        }
        return callWrapping(receiver, checked(arguments));
    }

    @Since(21)
    public Object invoke(Object receiver, Object[] arguments, Class<?> caller) throws InvocationTargetException {
        return invoke(receiver, arguments);
    }

    @Override
    public Object newInstance(Object[] arguments) throws InstantiationException, InvocationTargetException {
        if (target == 0) {
            throw new InstantiationException();
        }
        Object instance = Classes.allocate(holder);
        callWrapping(instance, checked(arguments));
        return instance;
    }

    /** The arguments must be of exactly the parameters' types. */
    public Object call(Object receiver, Object[] arguments) throws Throwable {
        Object result = Metadata.invoke(target, receiver, arguments);
        Metadata.keep(holder);
        return result;
    }

    private Object callWrapping(Object receiver, Object[] arguments) throws InvocationTargetException {
        try {
            return call(receiver, arguments);
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    private Object[] checked(Object[] given) {
        Object[] arguments = given == null ? NO_ARGUMENTS : java.util.Arrays.copyOf(given, given.length, Object[].class);
        if (arguments.length != parameters.length) {
            throw new IllegalArgumentException("wrong number of arguments");
        }
        for (int i = 0; i < arguments.length; i++) {
            boolean fits = parameters[i].isPrimitive()
                    ? (arguments[i] = Boxes.widen(arguments[i], parameters[i])) != null
                    : arguments[i] == null || parameters[i].isInstance(arguments[i]);
            if (!fits) {
                throw new IllegalArgumentException("argument type mismatch");
            }
        }
        return arguments;
    }
}
