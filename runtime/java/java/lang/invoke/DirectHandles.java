package java.lang.invoke;

import static java.lang.invoke.MethodType.methodType;

import cortado.runtime.Classes;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Boxes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Invocations;
import java.lang.reflect.Member;
import java.lang.reflect.Members;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import jdk.internal.reflect.Reflection;

/** Resolves members as the JVM's instructions do, and makes handles for them. */
final class DirectHandles {
    private DirectHandles() {}

    static Method findMethod(Class<?> holder, String name, MethodType type, boolean isStatic)
            throws NoSuchMethodException, IllegalAccessException {
        for (Class<?> supertype : supertypes(holder)) {
            for (Method method : Members.methods(supertype, false)) {
                if (method.getName().equals(name) && typeOf(method).equals(type)) {
                    return ofKind(method, isStatic);
                }
            }
        }
        throw new NoSuchMethodException("no such method: " + holder.getName() + "." + name + type);
    }

    static Field findField(Class<?> holder, String name, Class<?> type, boolean isStatic)
            throws NoSuchFieldException, IllegalAccessException {
        for (Class<?> supertype : supertypes(holder)) {
            for (Field field : Members.fields(supertype, false)) {
                if (field.getName().equals(name) && field.getType() == type) {
                    return ofKind(field, isStatic);
                }
            }
        }
        throw new NoSuchFieldException("no such field: " + holder.getName() + "." + name + "/" + type.getName());
    }

    /** The offset of an instance field. The compiler has its own version of this for build time. */
    static long offsetOf(Class<?> holder, String name, Class<?> type, Class<?> caller)
            throws NoSuchFieldException, IllegalAccessException {
        return Members.offsetOf(accessible(caller, findField(holder, name, type, false)));
    }

    /** @param caller null for one that may use only what is public */
    @SuppressWarnings("deprecation")
    static <M extends AccessibleObject & Member> M accessible(Class<?> caller, M member) throws IllegalAccessException {
        Class<?> holder = member.getDeclaringClass();
        boolean allowed = member.isAccessible() || (caller == null
                ? Reflection.verifyPublicMemberAccess(holder, member.getModifiers())
                : Reflection.verifyMemberAccess(caller, holder, null, member.getModifiers()));
        if (!allowed) {
            throw new IllegalAccessException("member is not accessible: " + holder.getName() + "." + member.getName());
        }
        return member;
    }

    static MethodHandle of(Method method, Class<?> receiver) {
        return calling(Invocations.of(method), method, receiver);
    }

    static MethodHandle exactly(Method method, Class<?> receiver) {
        return calling(Invocations.exactly(method), method, receiver);
    }

    static MethodHandle of(Constructor<?> constructor) {
        Class<?> holder = constructor.getDeclaringClass();
        Invocations invoker = Invocations.of(holder, constructor);
        return new MethodHandle(methodType(holder, constructor.getParameterTypes()), arguments -> {
            Object instance = Classes.allocate(holder);
            invoker.call(instance, arguments);
            return instance;
        }).withVarargs(constructor.isVarArgs());
    }

    static MethodHandle getter(Field field, Class<?> receiver) {
        long offset = Members.offsetOf(field);
        return new MethodHandle(withReceiver(field, receiver, methodType(field.getType())),
                arguments -> Boxes.load(holderOf(field, arguments), offset, field.getType()));
    }

    @SuppressWarnings("deprecation")
    static MethodHandle setter(Field field, Class<?> receiver) throws IllegalAccessException {
        if (Modifier.isFinal(field.getModifiers()) && (isStatic(field) || !field.isAccessible())) {
            throw new IllegalAccessException("final field has no write access: " + field);
        }
        long offset = Members.offsetOf(field);
        return new MethodHandle(withReceiver(field, receiver, methodType(void.class, field.getType())), arguments -> {
            Boxes.store(holderOf(field, arguments), offset, field.getType(), arguments[arguments.length - 1]);
            return null;
        });
    }

    private static MethodHandle calling(Invocations invoker, Method method, Class<?> receiver) {
        MethodHandle handle = new MethodHandle(withReceiver(method, receiver, typeOf(method)), arguments -> {
            Object holder = holderOf(method, arguments);
            return invoker.call(holder, holder == null ? arguments : Arrays.copyOfRange(arguments, 1, arguments.length));
        });
        return handle.withVarargs(method.isVarArgs());
    }

    /** The receiver; or null for a static member, whose class is then initialised. */
    private static Object holderOf(Member member, Object[] arguments) {
        if (isStatic(member)) {
            Classes.initialize(member.getDeclaringClass());
            return null;
        }
        return Objects.requireNonNull(arguments[0]);
    }

    private static MethodType withReceiver(Member member, Class<?> receiver, MethodType type) {
        return isStatic(member) ? type : type.insertParameterTypes(0, receiver);
    }

    private static MethodType typeOf(Method method) {
        return methodType(method.getReturnType(), method.getParameterTypes());
    }

    private static <M extends Member> M ofKind(M member, boolean isStatic) throws IllegalAccessException {
        if (isStatic(member) != isStatic) {
            throw new IllegalAccessException((isStatic ? "expected a static member: " : "expected an instance member: ") + member);
        }
        return member;
    }

    private static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    /** A class, its superclasses, and then their interfaces. */
    private static List<Class<?>> supertypes(Class<?> type) {
        List<Class<?>> all = new ArrayList<>();
        for (; type != null; type = type.isInterface() ? Object.class : type.getSuperclass()) {
            all.add(type);
        }
        for (int i = 0; i < all.size(); i++) {
            all.addAll(Arrays.asList(all.get(i).getInterfaces()));
        }
        return all;
    }
}
