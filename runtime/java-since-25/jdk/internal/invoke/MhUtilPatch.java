package jdk.internal.invoke;

import cortado.annotation.Alias;
import cortado.annotation.Fold;
import cortado.annotation.Patch;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;

/** Through these, the JDK makes its variable handles. Each is made at build time, as a direct call's would be. */
@Patch
final class MhUtilPatch {
    @Alias
    @Fold
    public static native VarHandle findVarHandle(Lookup lookup, String name, Class<?> type);

    @Alias
    @Fold
    public static native VarHandle findVarHandle(Lookup lookup, Class<?> holder, String name, Class<?> type);
}
