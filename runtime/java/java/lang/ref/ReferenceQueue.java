package java.lang.ref;

import cortado.runtime.References;

/** A list that the collector adds to. {@link References} does the work. */
@SuppressWarnings("unchecked")
public class ReferenceQueue<T> {
    public volatile ReferencePatch head;

    public ReferenceQueue() {}

    public Reference<? extends T> poll() {
        return (Reference<? extends T>) (Object) References.poll(this);
    }

    public Reference<? extends T> remove(long timeout) throws InterruptedException {
        return (Reference<? extends T>) (Object) References.remove(this, timeout);
    }

    public Reference<? extends T> remove() throws InterruptedException {
        return remove(0);
    }
}
