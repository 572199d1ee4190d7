package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Allocator;
import cortado.runtime.Monitors;
import cortado.runtime.ObjectHeader;

/** Java cannot redeclare the final methods of Object, so those are named here with a trailing "$". */
@Patch
@SuppressWarnings("overrides")
final class ObjectPatch {
    @Replace
    @Override
    public int hashCode() {
        return ObjectHeader.identityHash(this);
    }

    @Replace
    @Override
    protected Object clone() throws CloneNotSupportedException {
        if (!((Object) this instanceof Cloneable)) {
            throw new CloneNotSupportedException(getClass().getName());
        }
        return Allocator.copy(this);
    }

    @Replace
    public final void notify$() {
        Monitors.wake(this, false);
    }

    @Replace
    public final void notifyAll$() {
        Monitors.wake(this, true);
    }

    @Replace
    public final void wait$(long millis) throws InterruptedException {
        Monitors.await(this, millis);
    }
}
