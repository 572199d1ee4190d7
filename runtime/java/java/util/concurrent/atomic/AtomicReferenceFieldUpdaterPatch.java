package java.util.concurrent.atomic;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;

@Patch
final class AtomicReferenceFieldUpdaterPatch {
    @Alias
    @Reflects(Subject.FIELDS)
    static native AtomicReferenceFieldUpdater<?, ?> newUpdater(Class<?> holder, Class<?> type, String name);
}
