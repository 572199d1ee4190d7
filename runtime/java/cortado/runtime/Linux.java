package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Extern;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Linux's system calls, and the numbers that differ between its architectures. Linux 2.6.32 has them all. */
public final class Linux {
    static final int READ = Abi.pick(0, 3, 3, 3, 4003);
    static final int WRITE = Abi.pick(1, 4, 4, 4, 4004);
    static final int MMAP = Abi.pick(9, 192, 192, 192, 4210);
    static final int MPROTECT = Abi.pick(10, 125, 125, 125, 4125);
    static final int MUNMAP = Abi.pick(11, 91, 91, 91, 4091);
    static final int RT_SIGACTION = Abi.pick(13, 173, 174, 174, 4194);
    static final int EXIT_GROUP = Abi.pick(231, 234, 252, 248, 4246);
    static final int NANOSLEEP = Abi.pick(35, 162, 162, 162, 4166);
    static final int UNAME = Abi.pick(63, 122, 122, 122, 4122);
    static final int GETCWD = Abi.pick(79, 182, 183, 183, 4203);
    static final int MADVISE = Abi.pick(28, 205, 219, 220, 4218);
    static final int FUTEX = Abi.pick(202, 221, 240, 240, 4238);
    static final int GETTID = Abi.pick(186, 207, 224, 224, 4222);
    static final int PRCTL = Abi.pick(157, 171, 172, 172, 4192);
    static final int SCHED_YIELD = Abi.pick(24, 158, 158, 158, 4162);
    static final int SCHED_SETSCHEDULER = Abi.pick(144, 156, 156, 156, 4160);
    static final int SCHED_GETAFFINITY = Abi.pick(204, 223, 242, 242, 4240);
    static final int CLOCK_GETTIME = Abi.pick(228, 246, 265, 263, 4263);

    /** Has 64-bit seconds. A 32-bit kernel before 5.1 lacks it. */
    static final int CLOCK_GETTIME64 = Abi.pick(228, 403, 403, 403, 4403);

    /** A kernel before 4.3 lacks it. */
    static final int MEMBARRIER = Abi.pick(324, 365, 375, 389, 4358);

    static final int CLOCK_REALTIME = 0;
    static final int CLOCK_MONOTONIC = 1;
    static final int PATH_MAX = 4096;

    /** The size of each of the six strings that {@link #UNAME} gives. */
    static final int UTS_FIELD_BYTES = 65;

    static final int PROT_NONE = 0;
    static final int PROT_READ_WRITE = 3;
    static final int MAP_PRIVATE = 2;
    static final int MAP_ANONYMOUS = Abi.exceptOnMips(0x20, 0x800);
    static final int MAP_NORESERVE = Abi.pick(0x4000, 0x40, 0x4000, 0x4000, 0x400);

    /** Only x86-64 has no way of its own to return from a handler. */
    static final int SA_RESTORER = Abi.pick(0x04000000, 0, 0, 0, 0);

    static final int SIGSET_BYTES = Abi.exceptOnMips(8, 16);
    static final int SIGACTION_HANDLER_OFFSET = Abi.exceptOnMips(0, 4);

    /** Shares memory, files and handlers, and has the kernel set the thread's number and clear it at the end. */
    static final int CLONE_A_THREAD = 0x350f00;

    static final int FUTEX_WAIT_PRIVATE = 128;
    static final int FUTEX_WAKE_PRIVATE = 129;
    static final int SCHED_FIFO = 1;
    static final int SCHED_RESET_ON_FORK = 0x40000000;
    static final int MADV_DONTNEED = 4;
    static final int PR_SET_NAME = 15;
    static final int AT_PAGESZ = 6;

    static final int EINTR = 4;
    static final int ENOMEM = 12;
    static final int EBADF = 9;
    static final int ENOSYS = Abi.exceptOnMips(38, 89);

    private Linux() {}

    @Uninterruptible
    public static Address call(int number, Address a, Address b, Address c) {
        return call(Address.of(number), a, b, c, Address.zero(), Address.zero(), Address.zero());
    }

    /** Gives the call's result, or its error number negated. */
    @Extern(value = "cortado_syscall", leaf = true)
    public static native Address call(Address number, Address a, Address b, Address c, Address d, Address e, Address f);

    /** Starts a thread or a process that calls {@code function(argument)}. */
    @Extern(value = "cortado_clone", leaf = true)
    public static native Address clone(Address flags, Address stackTop, Address tid, Address function, Address argument);

    /** Makes a call that may take long. Other threads may collect meanwhile, so no argument may point into the heap. */
    @NoStackCheck
    public static Address block(int number, Address a, Address b, Address c, Address d, Address e, Address f) {
        if (!Parts.threads()) {
            return call(Address.of(number), a, b, c, d, e, f);
        }
        Address words = Address.onStack(7 * 8);
        words.storeWord(0, Address.of(number));
        words.storeWord(8, a);
        words.storeWord(16, b);
        words.storeWord(24, c);
        words.storeWord(32, d);
        words.storeWord(40, e);
        words.storeWord(48, f);
        return Registers.call(blocker(), words);
    }

    @Uninterruptible
    public static boolean failed(Address result) {
        return !result.isBelow(Address.of(-4095));
    }

    @CodeOf("callBlocked")
    private static native Address blocker();

    @Uninterruptible
    private static Address callBlocked(Address registers, Address words) {
        Safepoints.block(registers);
        Address result = call(words.loadWord(0), words.loadWord(8), words.loadWord(16), words.loadWord(24),
                words.loadWord(32), words.loadWord(40), words.loadWord(48));
        Safepoints.unblock();
        return result;
    }

    /** Chooses a constant for the CPU, at build time. */
    public static final class Abi {
        private static final String[] COLUMNS = {"x86_64", "powerpc", "x86", "arm", "mips"};

        private Abi() {}

        /** Chooses among one value for each of the {@link #COLUMNS}. */
        public static int pick(int... values) {
            int column = 0;
            while (!COLUMNS[column].equals(Build.ARCHITECTURE)) {
                column++;
            }
            return values[column];
        }

        /** MIPS took many of its numbers and layouts from IRIX. */
        public static int exceptOnMips(int usual, int mips) {
            return Build.ARCHITECTURE.equals("mips") ? mips : usual;
        }
    }
}
