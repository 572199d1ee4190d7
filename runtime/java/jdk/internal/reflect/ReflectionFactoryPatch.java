package jdk.internal.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Invocations;
import java.lang.reflect.Members;
import java.lang.reflect.Method;

@Patch
final class ReflectionFactoryPatch {
    @Alias
    @Before(25)
    public native void setConstructorAccessor(Constructor<?> constructor, ConstructorAccessor accessor);

    @Replace
    @Before(21)
    private static void checkInitted() {}

    @Replace
    public FieldAccessor newFieldAccessor(Field field, boolean mayChangeFinal) {
        return new BoxingFieldAccessor(field, mayChangeFinal);
    }

    @Replace
    @Before(21)
    public MethodAccessor newMethodAccessor(Method method) {
        return Invocations.of(method);
    }

    @Replace
    @Since(21)
    public MethodAccessor newMethodAccessor(Method method, boolean callerSensitive) {
        return Invocations.of(method);
    }

    @Replace
    public ConstructorAccessor newConstructorAccessor(Constructor<?> constructor) {
        return Invocations.of(constructor.getDeclaringClass(), constructor);
    }

    /** A constructor that makes an instance of {@code type}, and runs one of a superclass on it. */
    @Replace
    @Before(25)
    private Constructor<?> generateConstructor(Class<?> type, Constructor<?> inherited) {
        Constructor<?> constructor = Members.detach(inherited);
        setConstructorAccessor(constructor, Invocations.of(type, inherited));
        constructor.setAccessible(true);
        return constructor;
    }
}
