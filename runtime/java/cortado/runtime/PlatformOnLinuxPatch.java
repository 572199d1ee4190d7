package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Platform.LARGEST_PAGE;
import static cortado.runtime.Platform.text;

import cortado.annotation.CodeOf;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** The platform of a Linux process, by system calls alone. */
@Patch
final class PlatformOnLinuxPatch {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int STANDING_NANOS = 20_000;
    private static final int THREAD_NAME_BYTES = 16;
    private static final int PROCESSOR_MASK_BYTES = 128;

    private static Address initialStack;

    private PlatformOnLinuxPatch() {}

    @Replace
    @Uninterruptible
    public static void exit(int status) {
        while (true) {
            Linux.call(Linux.EXIT_GROUP, Address.of(status), Address.zero(), Address.zero());
        }
    }

    @Replace
    public static int read(int descriptor, byte[] bytes, int offset, int count) {
        return transfer(Linux.READ, descriptor, bytes, offset, count);
    }

    @Replace
    public static int write(int descriptor, byte[] bytes, int offset, int count) {
        return transfer(Linux.WRITE, descriptor, bytes, offset, count);
    }

    @Replace
    public static long timeOfDay() {
        return readClock(Linux.CLOCK_REALTIME);
    }

    @Replace
    @Uninterruptible
    public static long steadyTime() {
        return readClock(Linux.CLOCK_MONOTONIC);
    }

    @Replace
    @Uninterruptible
    public static Address environment() {
        if (Build.IS_GUEST) {
            return HostOnLinuxPatch.environment().loadWord(0);
        }
        return initialStack.plus((initialStack.loadWord(0).toInt() + 2) * WORD_BYTES);
    }

    @Replace
    public static String workingDirectory() {
        Address path = Address.onStack(Linux.PATH_MAX);
        Address result = Linux.call(Linux.GETCWD, path, Address.of(Linux.PATH_MAX), Address.zero());
        return Linux.failed(result) ? "." : text(path);
    }

    @Replace
    public static String systemVersion() {
        return systemName(2);
    }

    @Replace
    public static String hostName() {
        return systemName(1);
    }

    /** The kernel's page size, from the pairs of words that follow the environment. */
    @Replace
    public static int pageSize() {
        if (Build.IS_GUEST) {
            return HostOnLinuxPatch.pageBytes();
        }
        Address entry = environment();
        while (!entry.loadWord(0).isZero()) {
            entry = entry.plus(WORD_BYTES);
        }
        for (entry = entry.plus(WORD_BYTES); entry.loadWord(0).toInt() != Linux.AT_PAGESZ; ) {
            entry = entry.plus(2 * WORD_BYTES);
        }
        return entry.loadWord(WORD_BYTES).toInt();
    }

    @Replace
    public static int processorCount() {
        Address mask = Address.onStack(PROCESSOR_MASK_BYTES);
        int bytes = Linux.call(Linux.SCHED_GETAFFINITY, Address.zero(), Address.of(PROCESSOR_MASK_BYTES), mask).toInt();
        int count = 0;
        for (int offset = 0; offset < bytes; offset += 4) {
            count += Integer.bitCount(mask.loadInt(offset));
        }
        return Math.max(count, 1);
    }

    @Replace
    @Uninterruptible
    public static void yieldProcessor() {
        Linux.call(Linux.SCHED_YIELD, Address.zero(), Address.zero(), Address.zero());
    }

    /** Linux keeps only the first few characters. */
    @Replace
    public static void nameThread(String name) {
        Address text = Address.onStack(THREAD_NAME_BYTES);
        for (int i = 0; i < THREAD_NAME_BYTES; i++) {
            char unit = i < name.length() && i < THREAD_NAME_BYTES - 1 ? name.charAt(i) : 0;
            text.storeByte(i, (byte) (unit < 0x80 ? unit : '?'));
        }
        Linux.call(Linux.PRCTL, Address.of(Linux.PR_SET_NAME), text, Address.zero());
    }

    @Replace
    @Uninterruptible
    static Address reserve(Address bytes) {
        int flags = Linux.MAP_PRIVATE | Linux.MAP_ANONYMOUS | Linux.MAP_NORESERVE;
        Address memory = Linux.call(Address.of(Linux.MMAP), Address.zero(), bytes, Address.of(Linux.PROT_READ_WRITE),
                Address.of(flags), Address.of(-1), Address.zero());
        return Linux.failed(memory) ? Address.zero() : memory;
    }

    @Replace
    @Uninterruptible
    static Address heapRoom() {
        return Address.of(-1);
    }

    @Replace
    @Uninterruptible
    static void release(Address memory, Address bytes) {
        Linux.call(Linux.MUNMAP, memory, bytes, Address.zero());
    }

    @Replace
    @Uninterruptible
    static void discard(Address start, Address end) {
        start = wholePages(start);
        end = end.and(-LARGEST_PAGE);
        if (start.isBelow(end)) {
            Linux.call(Linux.MADVISE, start, end.minus(start), Address.of(Linux.MADV_DONTNEED));
        }
    }

    @Replace
    static void sleep(long nanos) {
        Linux.call(Linux.NANOSLEEP, interval(Address.onStack(16), nanos), Address.zero(), Address.zero());
    }

    @Replace
    @Uninterruptible
    static void await(Address word, int expected, long nanos) {
        Address none = Address.zero();
        Linux.call(Address.of(Linux.FUTEX), word, Address.of(Linux.FUTEX_WAIT_PRIVATE), Address.of(expected),
                interval(Address.onStack(16), nanos), none, none);
    }

    @Replace
    @NoStackCheck
    static void awaitBlocked(Address word, int expected, long nanos) {
        Address none = Address.zero();
        Linux.block(Linux.FUTEX, word, Address.of(Linux.FUTEX_WAIT_PRIVATE), Address.of(expected),
                interval(Address.onStack(16), nanos), none, none);
    }

    @Replace
    @Uninterruptible
    static void wake(Address word, int count) {
        Linux.call(Linux.FUTEX, word, Address.of(Linux.FUTEX_WAKE_PRIVATE), Address.of(count));
    }

    @Replace
    @Uninterruptible
    static void writeError(byte[] bytes, int count) {
        transferInPlace(Linux.WRITE, 2, bytes, 0, count);
    }

    @Replace
    static String[] arguments() {
        // The first is the program's own name. A process can be started without even that.
        int count = (Build.IS_GUEST ? CProgram.argumentCount : initialStack.loadWord(0).toInt()) - 1;
        String[] arguments = new String[count < 0 ? 0 : count];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = text(initialStack.loadWord((i + 2) * WORD_BYTES));
        }
        return arguments;
    }

    /** The thread's number is in its context until it has left its stack. */
    @Replace
    @Uninterruptible
    static boolean spawn(Address context) {
        Address tid = ThreadContext.slot(context, ThreadContext.TID);
        return !Linux.failed(Linux.clone(Address.of(Linux.CLONE_A_THREAD), Stacks.top(context), tid, entry(), context));
    }

    /** As on the JVM, an ordinary priority is not passed on. */
    @Replace
    @Uninterruptible
    static boolean setLevel(Address context, int level) {
        Address parameters = Address.onStack(8);
        parameters.storeInt(0, level - Thread.MAX_PRIORITY);
        Address tid = Address.of(ThreadContext.slot(context, ThreadContext.TID).loadInt(0));
        Address policy = Address.of(Linux.SCHED_FIFO | Linux.SCHED_RESET_ON_FORK);
        return level > Thread.MAX_PRIORITY && Linux.call(Linux.SCHED_SETSCHEDULER, tid, policy, parameters).isZero();
    }

    /** A real-time thread that only yields keeps the processor. */
    @Replace
    @Uninterruptible
    static void standAside() {
        Address time = Address.onStack(16);
        time.storeWord(0, Address.zero());
        time.storeWord(WORD_BYTES, Address.of(STANDING_NANOS));
        Linux.call(Linux.NANOSLEEP, time, Address.zero(), Address.zero());
    }

    /** @param stack the stack pointer that the kernel started the process with */
    @Uninterruptible
    static void initialize(Address stack) {
        initialStack = stack;
        Signals.initialize();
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

    @CodeOf("begin")
    private static native Address entry();

    @NoStackCheck
    private static void begin(Address context) {
        ThreadContext.install(context);
        Threads.begin(context);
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
}
