package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Parker;
import cortado.runtime.StackTraces;
import cortado.runtime.Threads;

/** A virtual thread has a kernel thread to itself, so each thread is its own carrier. */
@Patch
final class ThreadSince21Patch {
    @Alias private long tid;
    @Alias private Thread$FieldHolderPatch holder;
    @Alias Object interruptLock;

    private Object[] scopedValueCache;

    @Replace
    private static ThreadGroup makeMainGroup() {
        return ThreadGroupPatch.makeMain();
    }

    @Replace
    private static String usualName() {
        return Thread.genThreadName();
    }

    @Replace
    private void enlist(ThreadGroup group, boolean isDaemon) {
        holder = new Thread$FieldHolderPatch(group, null, 0, Thread.NORM_PRIORITY, isDaemon);
        tid = Thread$ThreadIdentifiersPatch.next();
        interruptLock = new Object();
    }

    @Replace
    @Uninterruptible
    private void setStatus(int status) {
        holder.threadStatus = status;
    }

    @Replace
    Thread.State threadState() {
        return ((ThreadPatch) (Object) this).state();
    }

    @Replace
    private void start0() {
        Threads.start((ThreadPatch) (Object) this, holder.stackSize);
    }

    /** The JDK's goes through a method that the JVM hides from stack traces. */
    @Replace
    public void run() {
        if (holder.task != null) {
            holder.task.run();
        }
    }

    @Replace
    static Thread currentCarrierThread() {
        return Thread.currentThread();
    }

    @Replace
    @Before(25)
    private static void sleep0(long nanos) throws InterruptedException {
        Parker.sleepNanos(nanos);
    }

    @Replace
    @Since(25)
    private static void sleepNanos(long nanos) throws InterruptedException {
        Parker.sleepNanos(nanos);
    }

    @Replace
    StackTraceElement[] asyncGetStackTrace() {
        return StackTraces.decode(StackTraces.captureOf((ThreadPatch) (Object) this), null);
    }

    @Replace
    static Object[] scopedValueCache() {
        return ((ThreadSince21Patch) (Object) Thread.currentThread()).scopedValueCache;
    }

    @Replace
    static void setScopedValueCache(Object[] cache) {
        ((ThreadSince21Patch) (Object) Thread.currentThread()).scopedValueCache = cache;
    }

    /** A thread never loses its bindings, so only the main one asks for them, before it has any. */
    @Replace
    static Object findScopedValueBindings() {
        return null;
    }

    @Replace
    static void ensureMaterializedForStackWalk(Object bindings) {}
}
