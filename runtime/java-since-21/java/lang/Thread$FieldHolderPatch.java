package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;

@Patch
final class Thread$FieldHolderPatch {
    @Alias Runnable task;
    @Alias long stackSize;
    @Alias volatile int threadStatus;

    @Alias
    Thread$FieldHolderPatch(ThreadGroup group, Runnable task, long stackSize, int priority, boolean daemon) {}
}
