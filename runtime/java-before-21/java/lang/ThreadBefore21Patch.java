package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;
import cortado.annotation.Unsupported;
import cortado.runtime.Threads;

/** Threads that are listed by their groups, and that can be suspended. */
@Patch
final class ThreadBefore21Patch {
    @Alias private int priority;
    @Alias private boolean daemon;
    @Alias private ThreadGroup group;
    @Alias private long stackSize;
    @Alias private long tid;
    @Alias private Object blockerLock;
    @Alias private volatile int threadStatus;

    @Alias
    private static native long nextThreadID();

    @Alias
    private static native int nextThreadNum();

    @Replace
    private static ThreadGroup makeMainGroup() {
        return new ThreadGroup((ThreadGroup) (Object) new ThreadGroupPatch(), "main");
    }

    @Replace
    private static String usualName() {
        return "Thread-" + nextThreadNum();
    }

    @Replace
    private void enlist(ThreadGroup joined, boolean isDaemon) {
        priority = Thread.NORM_PRIORITY;
        group = joined;
        daemon = isDaemon;
        tid = nextThreadID();
        blockerLock = new Object();
        group.addUnstarted();
        group.add((Thread) (Object) this);
    }

    @Replace
    @Uninterruptible
    private void setStatus(int status) {
        threadStatus = status;
    }

    @Replace
    private void start0() {
        Threads.start((ThreadPatch) (Object) this, stackSize);
    }

    @Replace
    private void suspend0() {
        Threads.setSuspended((ThreadPatch) (Object) this, true);
    }

    @Replace
    private void resume0() {
        Threads.setSuspended((ThreadPatch) (Object) this, false);
    }

    @Replace
    @Unsupported("stopping a thread with `Thread.stop`")
    private native void stop0(Object death);
}
