package cortado.runtime;

import cortado.annotation.Uninterruptible;

/** What a runtime that is a {@linkplain Build#IS_GUEST guest} needs from the system whose threads it runs on. */
@Uninterruptible
final class Host {
    private Host() {}

    /** Comes once, before all else. */
    static native void initialize();

    /** Starts a thread that calls {@link Attachments#run}. Tells whether it could. */
    static native boolean spawn(Address context, Address stackBytes);

    /** What the running thread last gave to {@link #setContext}; zero if nothing. It may come before all else. */
    static native Address context();

    /** If the thread ends with a context that is not zero, the host calls {@link Attachments#detach} where it can. */
    static native void setContext(Address context);

    /** Calls {@link Stacks#borrow} for the running thread's stack. */
    static native void describeStack(Address context);

    /** A positive number for the running thread. */
    static native int threadNumber();

    /** Ends the program as C would. */
    static native void exit(int status);
}
