package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * What the runtime needs from the system under it: memory, threads, streams, clocks, arguments and an exit.
 *
 * <p>The native methods are those of {@link PlatformOnLinuxPatch}, {@link PlatformOnBoardPatch} or
 * {@link PlatformOnRtosPatch}.
 */
public final class Platform {
    /** A multiple of every page size that Linux uses on our CPUs. */
    static final int LARGEST_PAGE = 64 << 10;

    /** As the shell reports a process that aborted. */
    public static final int FATAL_STATUS = 134;

    private Platform() {}

    /** Ends the program. */
    public static native void exit(int status);

    /** Reads once. Gives the count, 0 at the end, or a negative error number. The range is not checked. */
    public static native int read(int descriptor, byte[] bytes, int offset, int count);

    /** Writes once. Gives the count, or a negative error number. The range is not checked. */
    public static native int write(int descriptor, byte[] bytes, int offset, int count);

    /** Nanoseconds since 1970. */
    public static native long timeOfDay();

    /** Nanoseconds on a clock that is never set. */
    public static native long steadyTime();

    /** The addresses of the environment's entries, each a C string, and then zero. */
    public static native Address environment();

    /** The absolute path of the working directory, or "." if it has none. */
    public static native String workingDirectory();

    /** The kernel's release, or the board's name. */
    public static native String systemVersion();

    public static native String hostName();

    public static native int pageSize();

    /** How many processors the process may run on. */
    public static native int processorCount();

    public static native void yieldProcessor();

    /** Names the running thread, for debuggers. */
    public static native void nameThread(String name);

    /** Zeroed memory; zero if there is no room. On Linux it costs nothing until it is touched. */
    static native Address reserve(Address bytes);

    /** The most that {@link #reserve} can give to the heap and its tables. */
    static native Address heapRoom();

    static native void release(Address memory, Address bytes);

    /** Says that the contents of a range will not be needed again. */
    static native void discard(Address start, Address end);

    /** Sleeps, in a program that has no other thread. A signal or an interrupt may end it early. */
    static native void sleep(long nanos);

    /** Sleeps if a word holds {@code expected}, until it is woken or the time is up. It may return early. */
    static native void await(Address word, int expected, long nanos);

    /** As {@link #await}, and collections may go on meanwhile. */
    static native void awaitBlocked(Address word, int expected, long nanos);

    /** Wakes at least so many of the threads that sleep on a word. */
    static native void wake(Address word, int count);

    /** Writes to standard error, when nothing may be allocated. */
    static native void writeError(byte[] bytes, int count);

    /** The arguments of {@code main}. */
    static native String[] arguments();

    /** Starts a thread that installs a context, which has a stack, and calls {@link Threads#begin}. */
    static native boolean spawn(Address context);

    /** Gives a live thread a level from {@link Threads#levelOf}. Tells whether the system allows that. */
    static native boolean setLevel(Address context, int level);

    /** Lets a thread run that has been waiting for the processor, even if it is less urgent than this one. */
    static native void standAside();

    /** An entry of the form "name=value"; null for the index just past the last. */
    public static String environmentEntry(int index) {
        Address entry = environment().loadWord(index * WORD_BYTES);
        return entry.isZero() ? null : text(entry);
    }

    /** Decodes a C string. */
    public static String text(Address start) {
        return Utf8.decode(start);
    }

    /** Ends the process with a message in ASCII, when Java cannot go on. */
    @Uninterruptible
    public static void fatal(String message) {
        complain(message);
        exit(FATAL_STATUS);
    }

    /** Writes ASCII to standard error, when nothing may be allocated. */
    @Inline
    @Uninterruptible
    static void complain(String message) {
        byte[] bytes = ((StringPatch) (Object) message).value;
        writeError(bytes, bytes.length);
    }
}
