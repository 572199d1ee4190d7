package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Inline;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Allocator;
import cortado.runtime.Monitors;
import cortado.runtime.Parker;
import cortado.runtime.Parts;
import cortado.runtime.Platform;
import cortado.runtime.StackTraces;
import cortado.runtime.Threads;
import cortado.runtime.jni.Locals;
import cortado.runtime.vm.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

@Patch
@SuppressWarnings("exports")
public final class ThreadPatch {
    @Alias public volatile boolean interrupted;
    @Alias private volatile String name;
    @Alias private ClassLoader contextClassLoader;

    /** Null until the thread is started. */
    public Parker parker;

    /** The class that last called a caller-sensitive method. */
    public Class<?> caller;

    /** 0 unless it is a real-time thread. */
    public int realtimePriority;

    /** Whether the system has accepted that priority. */
    public boolean granted;

    /** What Java has thrown at the C code that the thread is in. */
    public Throwable heldException;

    /** JNI's local references; null until there are any. */
    public Locals locals;

    /** The first piece of its stack for the interpreter. */
    public Stack slots;

    /** How many initialisers of compiled classes it is running. Only a program with the loader counts them. */
    public int compiledInitializers;

    private volatile Thread.State state;

    private ThreadPatch() {}

    /** The JDK's constructors copy from a running thread, so the first one is made without them. */
    public static ThreadPatch makeMain() {
        ThreadPatch main = (ThreadPatch) Allocator.newInstance(Thread.class);
        main.name = "main";
        main.contextClassLoader = ClassLoader.getSystemClassLoader();
        main.enlist(makeMainGroup(), false);
        main.parker = new Parker(main);
        main.setState(Thread.State.RUNNABLE);
        return main;
    }

    /** The same for a thread that C has started, and that is running this. A null name gives the next usual one. */
    public void becomeGuest(String given, ThreadGroup group, boolean isDaemon) {
        name = given == null ? usualName() : given;
        contextClassLoader = ClassLoader.getSystemClassLoader();
        enlist(group, isDaemon);
        setState(Thread.State.RUNNABLE);
    }

    /** A thread that has ended stays so, though the main one goes on to wait for the others. */
    @Uninterruptible
    public void setState(Thread.State next) {
        if (state != Thread.State.TERMINATED) {
            setStatus(next == Thread.State.NEW ? 0 : 1);
            state = next;
        }
    }

    /** Tells the system the running thread's name, for debuggers and for {@code top}. */
    public void publishName() {
        Platform.nameThread(name);
    }

    /** As {@code getName}, for uninterruptible code. */
    @Uninterruptible
    public StringPatch nameUnits() {
        return (StringPatch) (Object) name;
    }

    @Alias
    public native void run();

    @Alias
    public native void exit();

    @Alias
    public native void dispatchUncaughtException(Throwable exception);

    @Alias
    public native boolean isDaemon();

    /** {@code isVirtual}, which not every release has. */
    public boolean isOfVirtualKind() {
        return isVirtual();
    }

    @Before(21)
    private boolean isVirtual() {
        return false;
    }

    /** Sets the fields that differ between releases. */
    private native void enlist(ThreadGroup group, boolean isDaemon);

    private static native ThreadGroup makeMainGroup();

    private static native String usualName();

    /** The JDK only asks whether the status is 0, which means that the thread has not been started. */
    @Uninterruptible
    private native void setStatus(int status);

    @Replace
    private static void registerNatives() {}

    @Replace
    @Inline
    public static Thread currentThread() {
        return (Thread) (Object) Threads.current();
    }

    @Replace
    public static void yield() {
        if (Parts.threads()) {
            Platform.yieldProcessor();
        }
    }

    @Replace
    public static void sleep(long millis) throws InterruptedException {
        Parker.sleep(millis);
    }

    @Replace
    public static boolean holdsLock(Object object) {
        return Monitors.isHeld(Objects.requireNonNull(object));
    }

    @Replace
    public boolean isAlive() {
        return state != null && state != Thread.State.NEW && state != Thread.State.TERMINATED;
    }

    @Replace
    public Thread.State getState() {
        return state();
    }

    /** A subclass cannot override this, as it can {@link #getState}. */
    final Thread.State state() {
        return state == null ? Thread.State.NEW : state;
    }

    @Replace
    private void interrupt0() {
        if (parker != null) {
            parker.wake();
        }
    }

    @Replace
    private static void clearInterruptEvent() {}

    @Replace
    private void setPriority0(int priority) {
        Threads.reconsider(this);
    }

    @Replace
    private void setNativeName(String name) {
        if (this == Threads.current()) {
            publishName();
        }
    }

    @Replace
    private static Thread[] getThreads() {
        List<Thread> listed = new ArrayList<>();
        for (ThreadPatch thread : Threads.all()) {
            if (thread != null && thread.isAlive() && !thread.isVirtual()) {
                listed.add((Thread) (Object) thread);
            }
        }
        return listed.toArray(new Thread[listed.size()]);
    }

    @Replace
    private static StackTraceElement[][] dumpThreads(Thread[] threads) {
        StackTraceElement[][] traces = new StackTraceElement[threads.length][];
        for (int i = 0; i < threads.length; i++) {
            traces[i] = StackTraces.decode(StackTraces.captureOf((ThreadPatch) (Object) threads[i]), null);
        }
        return traces;
    }
}
