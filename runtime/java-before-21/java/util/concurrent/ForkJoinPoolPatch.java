package java.util.concurrent;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Setting;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

@Patch
final class ForkJoinPoolPatch {
    @Alias static volatile int poolIds;

    @Alias
    @Setting
    private static native Object newInstanceFromSystemProperty(String key);

    /** A handle for a static field would keep reflection, and this one only numbers the pools. */
    @Redirect("java.lang.invoke.MethodHandles$Lookup.findStaticVarHandle")
    private static VarHandle noHandle(MethodHandles.Lookup lookup, Class<?> holder, String name, Class<?> type) {
        return null;
    }

    @Redirect("java.lang.invoke.VarHandle.getAndAdd")
    private static synchronized int nextPoolNumber(VarHandle unused, int step) {
        int number = poolIds;
        poolIds = number + step;
        return number;
    }
}
