package jdk.internal.reflect;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Callers;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Set;

/** No member is hidden from reflection, since access checks keep the application out of the JDK's own. */
@Patch(replacesInitializer = true)
final class ReflectionPatch {
    @Replace
    public static Class<?> getCallerClass() {
        return Callers.get();
    }

    /** No accessor needs to be told the caller, and the JDK would read the method's annotations to find out. */
    @Replace
    @Since(21)
    public static boolean isCallerSensitive(Method method) {
        return false;
    }

    @Replace
    public static int getClassAccessFlags(Class<?> type) {
        return type.accessFlags;
    }

    @Replace
    public static boolean areNestMates(Class<?> first, Class<?> second) {
        return first.getNestHost() == second.getNestHost();
    }

    @Replace
    public static void registerFieldsToFilter(Class<?> holder, Set<String> names) {}

    @Replace
    public static void registerMethodsToFilter(Class<?> holder, Set<String> names) {}

    @Replace
    public static Field[] filterFields(Class<?> holder, Field[] fields) {
        return fields;
    }

    @Replace
    public static Method[] filterMethods(Class<?> holder, Method[] methods) {
        return methods;
    }
}
