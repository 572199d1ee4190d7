package java.lang.ref;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Untraced;
import cortado.runtime.Address;
import cortado.runtime.DeletionBarrier;
import cortado.runtime.Memory;
import cortado.runtime.References;

@Patch(replacesInitializer = true)
@SuppressWarnings("exports")
public final class ReferencePatch {
    /** Volatile, because a collection may clear it between any two reads. */
    @Replace @Untraced volatile Object referent;

    /** Null if it has none, or has been added to it. */
    @Alias public volatile ReferenceQueue<?> queue;

    /** Whether it is in a queue now, and what follows it there. */
    public volatile boolean enqueued;

    public ReferencePatch following;

    /** The collector's list. */
    public Address discoveredBefore;

    @Replace
    @Needs("references")
    ReferencePatch(Object referent, ReferenceQueue<?> queue) {
        this.referent = referent;
        this.queue = queue;
    }

    @Replace
    public static void reachabilityFence(Object object) {
        Memory.keepAlive(object);
    }

    @Replace
    public Object get() {
        DeletionBarrier.beforeWeakLoad(this);
        return referent;
    }

    @Replace
    public boolean isEnqueued() {
        return enqueued;
    }

    @Replace
    public boolean enqueue() {
        referent = null;
        return References.enqueue(this);
    }

    @Replace
    private boolean refersTo0(Object object) {
        return referent == object;
    }

    @Replace
    private void clear0() {
        referent = null;
    }
}
