package java.lang.invoke;

import static java.lang.invoke.MethodHandle.splice;
import static java.lang.invoke.MethodType.methodType;

import cortado.annotation.Fold;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.annotation.Unsupported;
import cortado.runtime.Build;
import cortado.runtime.Callers;
import cortado.runtime.Classes;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.vm.DefinedClass;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Members;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import jdk.internal.reflect.CallerSensitive;

/** Makes and combines handles. */
public final class MethodHandles {
    private MethodHandles() {}

    /** Finds members with the access rights of one class. {@link DirectHandles} does the work. */
    public static final class Lookup {
        private final Class<?> lookupClass;

        /** With null, only public members can be found. */
        public Lookup(Class<?> lookupClass) {
            this.lookupClass = lookupClass;
        }

        public Class<?> lookupClass() {
            return lookupClass == null ? Object.class : lookupClass;
        }

        public Lookup in(Class<?> other) {
            return lookupClass != null && lookupClass.getNestHost() == other.getNestHost() ? new Lookup(other) : publicLookup();
        }

        public boolean hasFullPrivilegeAccess() {
            return lookupClass != null;
        }

        @Reflects(Subject.CLASSES)
        public Class<?> findClass(String name) throws ClassNotFoundException {
            boolean hasOwnLoader = Build.LOADS_CLASSES && lookupClass != null;
            return Class.forName(name, false, hasOwnLoader ? lookupClass.getClassLoader() : ClassLoader.getSystemClassLoader());
        }

        /** Defines a class in the package and the loader of the lookup class, and links it. */
        public Class<?> defineClass(byte[] bytes) throws IllegalAccessException {
            if (!Build.LOADS_CLASSES) {
                return refuseToDefine();
            }
            if (lookupClass == null || lookupClass.getClassLoader() == null) {
                throw new IllegalAccessException("Lookup does not have PACKAGE access");
            }
            byte[] copy = bytes.clone();
            String name = ClassFile.read(copy).name.replace('/', '.');
            if (!name.substring(0, Math.max(name.lastIndexOf('.'), 0)).equals(lookupClass.getPackageName())) {
                throw new IllegalArgumentException(name + " not in same package as lookup class");
            }
            Class<?> type = lookupClass.getClassLoader().namespace().define(name, copy, domain());
            type.loaded.link();
            return type;
        }

        /** Null stands for the application's. */
        private ProtectionDomain domain() {
            DefinedClass defined = DefinedClass.of(lookupClass);
            return defined == null ? null : defined.domain;
        }

        @Unsupported("defining a class without --with interpreter")
        private static native Class<?> refuseToDefine();

        @Reflects(Subject.INITIALIZATION)
        public Class<?> ensureInitialized(Class<?> type) throws IllegalAccessException {
            Classes.initialize(type);
            return type;
        }

        @Reflects(Subject.INHERITED_METHODS)
        public MethodHandle findStatic(Class<?> holder, String name, MethodType type)
                throws NoSuchMethodException, IllegalAccessException {
            return unreflect(DirectHandles.findMethod(holder, name, type, true));
        }

        @Reflects(Subject.INHERITED_METHODS)
        public MethodHandle findVirtual(Class<?> holder, String name, MethodType type)
                throws NoSuchMethodException, IllegalAccessException {
            return DirectHandles.of(DirectHandles.accessible(lookupClass, DirectHandles.findMethod(holder, name, type, false)), holder);
        }

        @Reflects(Subject.INHERITED_METHODS)
        public MethodHandle findSpecial(Class<?> holder, String name, MethodType type, Class<?> caller)
                throws NoSuchMethodException, IllegalAccessException {
            return unreflectSpecial(DirectHandles.findMethod(holder, name, type, false), caller);
        }

        @Reflects(Subject.INHERITED_METHODS)
        public MethodHandle bind(Object receiver, String name, MethodType type)
                throws NoSuchMethodException, IllegalAccessException {
            MethodHandle unbound = findVirtual(receiver.getClass(), name, type);
            return unbound.bindTo(receiver).withVarargs(unbound.isVarargsCollector());
        }

        @Reflects(Subject.CONSTRUCTORS)
        public MethodHandle findConstructor(Class<?> holder, MethodType type)
                throws NoSuchMethodException, IllegalAccessException {
            return unreflectConstructor(holder.getDeclaredConstructor(type.parameterArray()));
        }

        @Reflects(Subject.INHERITED_FIELDS)
        public MethodHandle findGetter(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return DirectHandles.getter(accessibleField(holder, name, type), holder);
        }

        @Reflects(Subject.INHERITED_FIELDS)
        public MethodHandle findSetter(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return DirectHandles.setter(accessibleField(holder, name, type), holder);
        }

        @Reflects(Subject.INHERITED_FIELDS)
        public MethodHandle findStaticGetter(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return unreflectGetter(DirectHandles.findField(holder, name, type, true));
        }

        @Reflects(Subject.INHERITED_FIELDS)
        public MethodHandle findStaticSetter(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return unreflectSetter(DirectHandles.findField(holder, name, type, true));
        }

        @Reflects(Subject.INHERITED_FIELDS)
        @Fold
        public VarHandle findVarHandle(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return VarHandle.ofField(holder, DirectHandles.offsetOf(holder, name, type, lookupClass), type);
        }

        @Reflects(Subject.INHERITED_FIELDS)
        public VarHandle findStaticVarHandle(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return unreflectVarHandle(DirectHandles.findField(holder, name, type, true));
        }

        public MethodHandle unreflect(Method method) throws IllegalAccessException {
            return DirectHandles.of(DirectHandles.accessible(lookupClass, method), method.getDeclaringClass());
        }

        public MethodHandle unreflectSpecial(Method method, Class<?> caller) throws IllegalAccessException {
            return DirectHandles.exactly(DirectHandles.accessible(lookupClass, method), caller);
        }

        public MethodHandle unreflectConstructor(Constructor<?> constructor) throws IllegalAccessException {
            return DirectHandles.of(DirectHandles.accessible(lookupClass, constructor));
        }

        public MethodHandle unreflectGetter(Field field) throws IllegalAccessException {
            return DirectHandles.getter(DirectHandles.accessible(lookupClass, field), field.getDeclaringClass());
        }

        public MethodHandle unreflectSetter(Field field) throws IllegalAccessException {
            return DirectHandles.setter(DirectHandles.accessible(lookupClass, field), field.getDeclaringClass());
        }

        private Field accessibleField(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException {
            return DirectHandles.accessible(lookupClass, DirectHandles.findField(holder, name, type, false));
        }

        public VarHandle unreflectVarHandle(Field field) throws IllegalAccessException {
            boolean isStatic = Modifier.isStatic(DirectHandles.accessible(lookupClass, field).getModifiers());
            if (isStatic) {
                Classes.initialize(field.getDeclaringClass());
            }
            VarHandle handle = VarHandle.ofField(isStatic ? null : field.getDeclaringClass(), Members.offsetOf(field), field.getType());
            if (Build.LOADS_CLASSES) {
                handle.declaringClass = field.getDeclaringClass();
            }
            return handle;
        }

        @Override
        public String toString() {
            return lookupClass == null ? "java.lang.Object/publicLookup" : lookupClass.getName();
        }
    }

    @CallerSensitive
    public static Lookup lookup() {
        return lookupFor(Callers.get());
    }

    /** The compiler calls this in place of {@link #lookup}. */
    @Fold
    static Lookup lookupFor(Class<?> caller) {
        return new Lookup(caller);
    }

    public static Lookup publicLookup() {
        return new Lookup(null);
    }

    @Fold
    public static Lookup privateLookupIn(Class<?> target, Lookup caller) throws IllegalAccessException {
        if (caller.lookupClass == null || target.getClassLoader() == null && caller.lookupClass.getClassLoader() != null) {
            throw new IllegalAccessException(target.getModule() + " does not open " + target.getPackageName());
        }
        return new Lookup(target);
    }

    @Fold
    public static VarHandle arrayElementVarHandle(Class<?> arrayClass) {
        return VarHandle.ofElements(arrayClass);
    }

    public static VarHandle byteArrayViewVarHandle(Class<?> viewClass, ByteOrder order) {
        return new ViewHandle(viewClass, order == ByteOrder.BIG_ENDIAN);
    }

    public static VarHandle byteBufferViewVarHandle(Class<?> viewClass, ByteOrder order) {
        return new ViewHandle.OfBuffers(viewClass, order == ByteOrder.BIG_ENDIAN);
    }

    public static MethodHandle arrayConstructor(Class<?> arrayClass) {
        Class<?> component = arrayClass.getComponentType();
        return new MethodHandle(methodType(arrayClass, int.class), it -> Array.newInstance(component, (Integer) it[0]));
    }

    public static MethodHandle arrayLength(Class<?> arrayClass) {
        return new MethodHandle(methodType(int.class, arrayClass), it -> Array.getLength(it[0]));
    }

    public static MethodHandle arrayElementGetter(Class<?> arrayClass) {
        MethodType type = methodType(arrayClass.getComponentType(), arrayClass, int.class);
        return new MethodHandle(type, it -> Array.get(it[0], (Integer) it[1]));
    }

    public static MethodHandle arrayElementSetter(Class<?> arrayClass) {
        return new MethodHandle(methodType(void.class, arrayClass, int.class, arrayClass.getComponentType()), it -> {
            Array.set(it[0], (Integer) it[1], it[2]);
            return null;
        });
    }

    public static MethodHandle constant(Class<?> type, Object value) {
        Object converted = MethodHandle.convert(value, type, false);
        return new MethodHandle(methodType(type), it -> converted);
    }

    public static MethodHandle identity(Class<?> type) {
        return new MethodHandle(methodType(type, type), it -> it[0]);
    }

    public static MethodHandle zero(Class<?> type) {
        return empty(methodType(type));
    }

    public static MethodHandle empty(MethodType type) {
        return new MethodHandle(type, it -> MethodHandle.zero(type.returnType()));
    }

    public static MethodHandle throwException(Class<?> result, Class<? extends Throwable> thrown) {
        return new MethodHandle(methodType(result, thrown), it -> {
            throw (Throwable) it[0];
        });
    }

    public static MethodHandle invoker(MethodType type) {
        return new MethodHandle(type.insertParameterTypes(0, MethodHandle.class),
                it -> ((MethodHandle) it[0]).asType(type).body.apply(range(it, 1, it.length - 1)));
    }

    public static MethodHandle exactInvoker(MethodType type) {
        MethodHandle inexact = invoker(type);
        return new MethodHandle(inexact.type(), it -> {
            if (!((MethodHandle) it[0]).type().equals(type)) {
                throw new WrongMethodTypeException("expected " + type + " but found " + ((MethodHandle) it[0]).type());
            }
            return inexact.body.apply(it);
        });
    }

    public static MethodHandle spreadInvoker(MethodType type, int leading) {
        return invoker(type).asSpreader(Object[].class, type.parameterCount() - leading);
    }

    public static MethodHandle explicitCastArguments(MethodHandle target, MethodType type) {
        if (type.parameterCount() != target.type().parameterCount()) {
            throw new WrongMethodTypeException("cannot explicitly cast " + target + " to " + type);
        }
        return target.converted(type, true);
    }

    public static MethodHandle insertArguments(MethodHandle target, int position, Object... values) {
        MethodType type = target.type();
        require(position >= 0 && position + values.length <= type.parameterCount(), "too many values to insert");
        Object[] bound = new Object[values.length];
        Arrays.setAll(bound, index -> MethodHandle.convert(values[index], type.parameterType(position + index), false));
        return new MethodHandle(type.dropParameterTypes(position, position + values.length),
                it -> target.body.apply(splice(it, position, 0, bound)));
    }

    public static MethodHandle dropArguments(MethodHandle target, int position, Class<?>... types) {
        require(position >= 0 && position <= target.type().parameterCount(), "no argument type to remove");
        return new MethodHandle(target.type().insertParameterTypes(position, types),
                it -> target.body.apply(splice(it, position, types.length, new Object[0])));
    }

    public static MethodHandle dropArguments(MethodHandle target, int position, List<Class<?>> types) {
        return dropArguments(target, position, types.toArray(new Class<?>[0]));
    }

    public static MethodHandle dropReturn(MethodHandle target) {
        return target.asFixedArity().asType(target.type().changeReturnType(void.class));
    }

    public static MethodHandle permuteArguments(MethodHandle target, MethodType type, int... order) {
        int[] sources = order.clone();
        Class<?>[] passed = new Class<?>[sources.length];
        Arrays.setAll(passed, index -> type.parameterType(sources[index]));
        require(methodType(type.returnType(), passed).equals(target.type()), "parameter types do not match after reorder");
        return new MethodHandle(type, it -> {
            Object[] arguments = new Object[sources.length];
            Arrays.setAll(arguments, index -> it[sources[index]]);
            return target.body.apply(arguments);
        });
    }

    public static MethodHandle filterArguments(MethodHandle target, int position, MethodHandle... filters) {
        // The last is applied innermost, so that they run from left to right.
        for (int i = filters.length - 1; i >= 0; i--) {
            if (filters[i] != null) {
                require(filters[i].type().parameterCount() == 1, "target and filter types do not match");
                target = collectArguments(target, position + i, filters[i]);
            }
        }
        return target;
    }

    public static MethodHandle collectArguments(MethodHandle target, int position, MethodHandle filter) {
        int count = filter.type().parameterCount();
        MethodType type = withoutResultOf(filter, target, position).insertParameterTypes(position, filter.type().parameterList());
        return new MethodHandle(type, it -> target.body.apply(splice(it, position, count, results(filter, range(it, position, count)))));
    }

    public static MethodHandle foldArguments(MethodHandle target, MethodHandle combiner) {
        return foldArguments(target, 0, combiner);
    }

    public static MethodHandle foldArguments(MethodHandle target, int position, MethodHandle combiner) {
        int count = combiner.type().parameterCount();
        MethodType type = withoutResultOf(combiner, target, position);
        require(position + count <= type.parameterCount()
                && type.parameterList().subList(position, position + count).equals(combiner.type().parameterList()),
                "target and combiner types must match");
        return new MethodHandle(type, it -> target.body.apply(splice(it, position, 0, results(combiner, range(it, position, count)))));
    }

    public static MethodHandle filterReturnValue(MethodHandle target, MethodHandle filter) {
        require(withoutResultOf(target, filter, 0).parameterCount() == 0, "target and filter types do not match");
        return collectArguments(filter, 0, target);
    }

    public static MethodHandle guardWithTest(MethodHandle test, MethodHandle target, MethodHandle fallback) {
        require(target.type().equals(fallback.type()), "target and fallback types must match");
        require(test.type().returnType() == boolean.class, "guard type is not a predicate");
        return new MethodHandle(target.type(), it -> ((Boolean) callWithFirst(test, it) ? target : fallback).body.apply(it));
    }

    public static MethodHandle catchException(MethodHandle target, Class<? extends Throwable> caught, MethodHandle handler) {
        Objects.requireNonNull(handler);
        return new MethodHandle(target.type(), it -> {
            try {
                return target.body.apply(it.clone());
            } catch (Throwable thrown) {
                if (!caught.isInstance(thrown)) {
                    throw thrown;
                }
                return callWithFirst(handler, splice(it, 0, 0, new Object[] {thrown}));
            }
        });
    }

    public static MethodHandle tryFinally(MethodHandle target, MethodHandle cleanup) {
        return new MethodHandle(target.type(), it -> {
            Object[] results;
            Throwable thrown = null;
            try {
                results = results(target, it.clone());
            } catch (Throwable failure) {
                thrown = failure;
                results = results(zero(target.type().returnType()), new Object[0]);
            }
            Object result = callWithFirst(cleanup, splice(splice(it, 0, 0, results), 0, 0, new Object[] {thrown}));
            if (thrown != null) {
                throw thrown;
            }
            return result;
        });
    }

    /** The type of {@code target} without the parameter that takes what {@code source} gives, if that is anything. */
    private static MethodType withoutResultOf(MethodHandle source, MethodHandle target, int position) {
        MethodType type = target.type();
        Class<?> result = source.type().returnType();
        int end = result == void.class ? position : position + 1;
        require(position >= 0 && end <= type.parameterCount() && (end == position || type.parameterType(position) == result),
                "target and filter types do not match");
        return type.dropParameterTypes(position, end);
    }

    /** What a call gives, as one value or none. */
    private static Object[] results(MethodHandle handle, Object[] arguments) throws Throwable {
        Object result = handle.body.apply(arguments);
        return handle.type().returnType() == void.class ? new Object[0] : new Object[] {result};
    }

    /** Calls a handle with as many of the arguments as it takes. */
    private static Object callWithFirst(MethodHandle handle, Object[] arguments) throws Throwable {
        return handle.body.apply(range(arguments, 0, handle.type().parameterCount()));
    }

    private static Object[] range(Object[] arguments, int position, int count) {
        return Arrays.copyOfRange(arguments, position, position + count);
    }

    private static void require(boolean holds, String complaint) {
        if (!holds) {
            throw new IllegalArgumentException(complaint);
        }
    }
}
