package cortado.runtime;

import cortado.annotation.Has;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Which optional parts the program has. Code that asks is dropped with the part that it serves. */
public final class Parts {
    private Parts() {}

    /** Whether it can start a thread. */
    @Has("threads")
    public static native boolean threads();

    /** Whether code can join it after it has started. */
    @Has("open-world")
    public static native boolean open();

    /** Whether it can load precompiled modules. It is then {@link #open}. */
    @Has("modules")
    public static native boolean modules();

    /** Whether loaded code can use method handles. */
    @Has("loaded-handles")
    public static native boolean loadedHandles();

    /** Whether reflection can look into a loaded class. */
    @Has("loaded-reflection")
    public static native boolean loadedReflection();

    /** Whether it can make a record. */
    @Has("records")
    public static native boolean records();

    /** Whether it can attach an interrupt handler. */
    @Has("interrupts")
    static native boolean interrupts();

    /** Whether other code can run between two of its instructions. */
    @Inline
    @Uninterruptible
    public static boolean concurrent() {
        return threads() || interrupts();
    }

    /** Whether it can tell which monitors it holds. With one thread, nothing else makes locking matter. */
    @Has("lock-owners")
    static native boolean lockOwners();

    /** Whether it can make a weak, soft or phantom reference. */
    @Has("references")
    static native boolean references();

    @Has("stack-traces")
    static native boolean stackTraces();

    /** Whether the name of some method, or of its class or file, is not all in Latin-1. */
    @Has("wide-names")
    static native boolean wideNames();

    /** Whether {@code main} may look at the command line. */
    @Has("arguments")
    static native boolean arguments();

    @Has("gc-log")
    static native boolean gcLog();

    @Has("null-traps")
    static native boolean nullTraps();
}
