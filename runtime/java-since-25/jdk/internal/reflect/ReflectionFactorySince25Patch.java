package jdk.internal.reflect;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.lang.reflect.Constructor;
import java.lang.reflect.Invocations;
import java.lang.reflect.Members;

@Patch
final class ReflectionFactorySince25Patch {
    @Replace
    private Constructor<?> generateConstructor(Class<?> type, Constructor<?> inherited) {
        Constructor<?> constructor =
                Members.ACCESS.newConstructorWithAccessor(inherited, Invocations.of(type, inherited));
        constructor.setAccessible(true);
        return constructor;
    }
}
