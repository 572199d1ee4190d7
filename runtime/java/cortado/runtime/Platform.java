package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Extern;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;
import sun.nio.cs.UTF_8;

/** What the runtime needs from the system under it: memory, threads, streams, clocks, arguments and an exit. */
public final class Platform {
    /** A multiple of every page size that Linux uses on our CPUs. */
    static final int LARGEST_PAGE = 64 << 10;

    /** As the shell reports a process that aborted. */
    private static final int FATAL_STATUS = 134;

    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int THREAD_NAME_BYTES = 16;
    private static final int PROCESSOR_MASK_BYTES = 128;

    private static Address initialStack;

    private Platform() {}

    /** Ends the process. */
    @Uninterruptible
    public static void exit(int status) {
        while (true) {
            Linux.call(Linux.EXIT_GROUP, Address.of(status), Address.zero(), Address.zero());
        }
    }

    /** Reads once. Gives the count, 0 at the end, or a negative error number. The range is not checked. */
    public static int read(int descriptor, byte[] bytes, int offset, int count) {
        return transfer(Linux.READ, descriptor, bytes, offset, count);
    }

    /** Writes once. Gives the count, or a negative error number. The range is not checked. */
    public static int write(int descriptor, byte[] bytes, int offset, int count) {
        return transfer(Linux.WRITE, descriptor, bytes, offset, count);
    }

    /** Nanoseconds since 1970. */
    public static long timeOfDay() {
        return readClock(Linux.CLOCK_REALTIME);
    }

    /** Nanoseconds on a clock that is never set. */
    @Uninterruptible
    public static long steadyTime() {
        return readClock(Linux.CLOCK_MONOTONIC);
    }

    /** An entry of the form "name=value"; null for the index just past the last. */
    public static String environmentEntry(int index) {
        Address entry = environment().loadWord(index * WORD_BYTES);
        return entry.isZero() ? null : text(entry);
    }

    /** The addresses of the environment's entries, each a C string, and then zero. */
    @Uninterruptible
    public static Address environment() {
        return arguments().plus((argumentCount() + 1) * WORD_BYTES);
    }

    /** The absolute path of the working directory, or "." if it has none. */
    public static String workingDirectory() {
        Address path = Address.onStack(Linux.PATH_MAX);
        Address result = Linux.call(Linux.GETCWD, path, Address.of(Linux.PATH_MAX), Address.zero());
        return Linux.failed(result) ? "." : text(path);
    }

    /** The kernel's release. */
    public static String systemVersion() {
        return systemName(2);
    }

    public static String hostName() {
        return systemName(1);
    }

    /** The kernel's page size, from the pairs of words that follow the environment. */
    public static int pageSize() {
        Address entry = environment();
        while (!entry.loadWord(0).isZero()) {
            entry = entry.plus(WORD_BYTES);
        }
        for (entry = entry.plus(WORD_BYTES); entry.loadWord(0).toInt() != Linux.AT_PAGESZ; ) {
            entry = entry.plus(2 * WORD_BYTES);
        }
        return entry.loadWord(WORD_BYTES).toInt();
    }

    /** How many processors the process may run on. */
    public static int processorCount() {
        Address mask = Address.onStack(PROCESSOR_MASK_BYTES);
        int bytes = Linux.call(Linux.SCHED_GETAFFINITY, Address.zero(), Address.of(PROCESSOR_MASK_BYTES), mask).toInt();
        int count = 0;
        for (int offset = 0; offset < bytes; offset += 4) {
            count += Integer.bitCount(mask.loadInt(offset));
        }
        return Math.max(count, 1);
    }

    @Uninterruptible
    public static void yieldProcessor() {
        Linux.call(Linux.SCHED_YIELD, Address.zero(), Address.zero(), Address.zero());
    }

    /** Names the running thread. Linux keeps only the first few characters. */
    public static void nameThread(String name) {
        Address text = Address.onStack(THREAD_NAME_BYTES);
        for (int i = 0; i < THREAD_NAME_BYTES; i++) {
            char unit = i < name.length() && i < THREAD_NAME_BYTES - 1 ? name.charAt(i) : 0;
            text.storeByte(i, (byte) (unit < 0x80 ? unit : '?'));
        }
        Linux.call(Linux.PRCTL, Address.of(Linux.PR_SET_NAME), text, Address.zero());
    }

    /** Decodes a C string. */
    public static String text(Address start) {
        int length = 0;
        while (start.loadByte(length) != 0) {
            length++;
        }
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = start.loadByte(i);
        }
        return new String(bytes, UTF_8.INSTANCE);
    }

    /** @param stack the stack pointer that the kernel started the process with */
    @Uninterruptible
    static void initialize(Address stack) {
        initialStack = stack;
        Signals.initialize();
    }

    @Uninterruptible
    static int argumentCount() {
        return initialStack.loadWord(0).toInt();
    }

    /** The addresses of the arguments, each a C string. */
    @Uninterruptible
    static Address arguments() {
        return initialStack.plus(WORD_BYTES);
    }

    /** Zeroed memory, which costs nothing until it is touched; zero if there is no room. */
    @Uninterruptible
    static Address reserve(Address bytes) {
        int flags = Linux.MAP_PRIVATE | Linux.MAP_ANONYMOUS | Linux.MAP_NORESERVE;
        Address memory = Linux.call(Address.of(Linux.MMAP), Address.zero(), bytes, Address.of(Linux.PROT_READ_WRITE),
                Address.of(flags), Address.of(-1), Address.zero());
        return Linux.failed(memory) ? Address.zero() : memory;
    }

    /** The most that {@link #reserve} can give to the heap and its tables. */
    @Uninterruptible
    static Address heapRoom() {
        return Address.of(-1);
    }

    @Uninterruptible
    static void release(Address memory, Address bytes) {
        Linux.call(Linux.MUNMAP, memory, bytes, Address.zero());
    }

    /** Gives the whole pages of a range back to the system. They are zero when they are next touched. */
    @Uninterruptible
    static void discard(Address start, Address end) {
        start = wholePages(start);
        end = end.and(-LARGEST_PAGE);
        if (start.isBelow(end)) {
            Linux.call(Linux.MADVISE, start, end.minus(start), Address.of(Linux.MADV_DONTNEED));
        }
    }

    /** Makes touching these pages a fault. */
    @Uninterruptible
    static void forbid(Address start, Address bytes) {
        Linux.call(Linux.MPROTECT, start, bytes, Address.of(Linux.PROT_NONE));
    }

    /** Rounds up. */
    @Uninterruptible
    static Address wholePages(Address bytes) {
        return bytes.plus(LARGEST_PAGE - 1).and(-LARGEST_PAGE);
    }

    /** Starts a thread that calls {@code function(argument)}. Its number is at {@code tid} until it has ended. */
    @Uninterruptible
    static boolean spawn(Address function, Address argument, Address stackTop, Address tid) {
        return !Linux.failed(clone(Address.of(Linux.CLONE_A_THREAD), stackTop, tid, function, argument));
    }

    /** Sleeps, in a program that has no other thread. A signal may end it early. */
    static void sleep(long nanos) {
        Linux.call(Linux.NANOSLEEP, interval(Address.onStack(16), nanos), Address.zero(), Address.zero());
    }

    /** Sleeps if a word holds {@code expected}, until it is woken or the time is up. It may return early. */
    @Uninterruptible
    static void await(Address word, int expected, long nanos) {
        Address none = Address.zero();
        Linux.call(Address.of(Linux.FUTEX), word, Address.of(Linux.FUTEX_WAIT_PRIVATE), Address.of(expected),
                interval(Address.onStack(16), nanos), none, none);
    }

    /** As {@link #await}, and collections may go on meanwhile. */
    @NoStackCheck
    static void awaitBlocked(Address word, int expected, long nanos) {
        Address none = Address.zero();
        Linux.block(Linux.FUTEX, word, Address.of(Linux.FUTEX_WAIT_PRIVATE), Address.of(expected),
                interval(Address.onStack(16), nanos), none, none);
    }

    /** Wakes up to so many of the threads that sleep on a word. */
    @Uninterruptible
    static void wake(Address word, int count) {
        Linux.call(Linux.FUTEX, word, Address.of(Linux.FUTEX_WAKE_PRIVATE), Address.of(count));
    }

    /** Ends the process with a message in ASCII, when Java cannot go on. */
    @Uninterruptible
    static void fatal(String message) {
        byte[] bytes = ((StringPatch) (Object) message).value;
        writeError(bytes, bytes.length);
        exit(FATAL_STATUS);
    }

    @Uninterruptible
    static void writeError(byte[] bytes, int count) {
        transferInPlace(Linux.WRITE, 2, bytes, 0, count);
    }

    private static String systemName(int field) {
        Address names = Address.onStack(6 * Linux.UTS_FIELD_BYTES);
        Linux.call(Linux.UNAME, names, Address.zero(), Address.zero());
        return text(names.plus(field * Linux.UTS_FIELD_BYTES));
    }

    /** Another thread may move the array while the call blocks, so with threads it goes through a copy. */
    private static int transfer(int call, int descriptor, byte[] bytes, int offset, int count) {
        if (!Parts.threads()) {
            return transferInPlace(call, descriptor, bytes, offset, count);
        }
        Address copy = NativeMemory.allocate(Address.of(count));
        if (copy.isZero()) {
            return -Linux.ENOMEM;
        }
        if (call == Linux.WRITE) {
            Memory.copyOut(bytes, offset, copy, count);
        }
        Address none = Address.zero();
        int result;
        do {
            result = Linux.block(call, Address.of(descriptor), copy, Address.of(count), none, none, none).toInt();
        } while (result == -Linux.EINTR);
        if (call == Linux.READ && result > 0) {
            Memory.copyIn(copy, bytes, offset, result);
        }
        NativeMemory.free(copy);
        return result;
    }

    @Uninterruptible
    private static int transferInPlace(int call, int descriptor, byte[] bytes, int offset, int count) {
        Address start = ObjectHeader.element(bytes, offset);
        int result;
        do {
            result = Linux.call(call, Address.of(descriptor), start, Address.of(count)).toInt();
        } while (result == -Linux.EINTR);
        return result;
    }

    /** Fills in the kernel's form of an interval, which ends at 68 years. */
    @Uninterruptible
    private static Address interval(Address time, long nanos) {
        long seconds = nanos == Long.MAX_VALUE ? Integer.MAX_VALUE : nanos / NANOS_PER_SECOND;
        time.storeWord(0, Address.of(seconds < Integer.MAX_VALUE ? seconds : Integer.MAX_VALUE));
        time.storeWord(WORD_BYTES, Address.of(seconds < Integer.MAX_VALUE ? nanos - seconds * NANOS_PER_SECOND : 0));
        return time;
    }

    @Uninterruptible
    private static long readClock(int clock) {
        Address time = Address.onStack(16);
        if (!Linux.failed(Linux.call(Linux.CLOCK_GETTIME64, Address.of(clock), time, Address.zero()))) {
            return time.loadLong(0) * NANOS_PER_SECOND + time.loadLong(8);
        }
        // Taken as unsigned, 32 bits of seconds last until 2106.
        Linux.call(Linux.CLOCK_GETTIME, Address.of(clock), time, Address.zero());
        return time.loadWord(0).toLong() * NANOS_PER_SECOND + time.loadWord(WORD_BYTES).toLong();
    }

    /** Starts a thread or a process that calls {@code function(argument)}. */
    @Extern(value = "cortado_clone", leaf = true)
    public static native Address clone(Address flags, Address stackTop, Address tid, Address function, Address argument);
}
