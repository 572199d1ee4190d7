package java.util.concurrent.atomic;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;

@Patch
final class AtomicLongFieldUpdaterPatch {
    @Alias
    @Reflects(Subject.FIELDS)
    static native AtomicLongFieldUpdater<?> newUpdater(Class<?> holder, String name);
}
