package cortado.runtime;

import cortado.annotation.Uninterruptible;

/**
 * How far the initialisation of a class has got, for those that initialise at run time (JLS 12.4.2).
 *
 * <p>Before using such a class, compiled code tests {@link #done}. If it is false, it calls a method that
 * the compiler made, which runs the superclasses' initialisers and the class's own between
 * {@link #begin} and {@link #finish} or {@link #fail}.
 */
public final class ClassState {
    private final Class<?> type;

    private volatile boolean done;
    private boolean failed;

    /** The thread that is running the initialiser, if one is. */
    private ThreadPatch runner;

    public ClassState(Class<?> type) {
        this.type = type;
    }

    @Uninterruptible
    public boolean isDone() {
        return done;
    }

    /** Whether the caller is to run the initialiser. If not, it has run, or this thread is running it already. */
    public boolean begin() {
        // An interrupt handler cannot wait, and goes on as if it were the thread that runs the initialiser.
        return !(Build.ON_BOARD && Traps.isHandling() && runner != null) && claim();
    }

    private synchronized boolean claim() {
        if (Parts.threads()) {
            awaitOtherThread();
        }
        if (failed) {
            throw new NoClassDefFoundError("Could not initialize class " + type.getName());
        }
        if (done || runner != null) {
            return false;
        }
        runner = Threads.current();
        count(1);
        return true;
    }

    public synchronized void finish() {
        done = true;
        release();
    }

    /** Gives what to throw in place of the initialiser's exception. */
    public synchronized Throwable fail(Throwable cause) {
        failed = true;
        release();
        return cause instanceof Error ? cause : new ExceptionInInitializerError(cause);
    }

    /** Whether this thread is running the initialiser of a class of the image, which others would have to await. */
    public static boolean isInCompiledInitializer() {
        return Parts.threads() && Threads.current().compiledInitializers > 0;
    }

    private void count(int step) {
        if (Build.LOADS_CLASSES && Parts.threads() && type.loaded == null) {
            Threads.current().compiledInitializers += step;
        }
    }

    private void release() {
        count(-1);
        runner = null;
        if (Parts.threads()) {
            notifyAll();
        }
    }

    private void awaitOtherThread() {
        boolean interrupted = false;
        while (runner != null && runner != Threads.current()) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Threads.current().interrupted = true;
        }
    }
}
