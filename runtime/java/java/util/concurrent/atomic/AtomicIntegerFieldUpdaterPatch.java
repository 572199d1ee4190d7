package java.util.concurrent.atomic;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;

@Patch
final class AtomicIntegerFieldUpdaterPatch {
    @Alias
    @Reflects(Subject.FIELDS)
    static native AtomicIntegerFieldUpdater<?> newUpdater(Class<?> holder, String name);
}
