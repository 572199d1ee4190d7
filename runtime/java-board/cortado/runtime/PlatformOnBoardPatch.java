package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** The platform of a board: its drivers, its free RAM, and the {@link Scheduler}. */
@Patch
final class PlatformOnBoardPatch {
    private static final String[] ARGUMENTS = BoardFile.arguments();

    static boolean hasExited;

    private PlatformOnBoardPatch() {}

    @Replace
    @Uninterruptible
    public static void exit(int status) {
        Cpu.mask();
        if (!hasExited) {
            hasExited = true;
            Terminal.reportExit(status);
            if (Board.POWER != null) {
                Board.POWER.off(status);
            }
        }
        while (true) {}
    }

    @Replace
    public static int read(int descriptor, byte[] bytes, int offset, int count) {
        return descriptor == 0 ? Terminal.read(bytes, offset, count) : -Linux.EBADF;
    }

    @Replace
    public static int write(int descriptor, byte[] bytes, int offset, int count) {
        if (descriptor != Terminal.OUTPUT && descriptor != Terminal.ERROR) {
            return -Linux.EBADF;
        }
        for (int done = 0; done < count; ) {
            if (Terminal.offer(descriptor, bytes[offset + done])) {
                done++;
            }
        }
        return count;
    }

    @Replace
    @Uninterruptible
    static void writeError(byte[] bytes, int count) {
        Terminal.complain(bytes, count);
    }

    /** A board is reset at the start of 1970. */
    @Replace
    public static long timeOfDay() {
        return Clock.now();
    }

    @Replace
    @Uninterruptible
    public static long steadyTime() {
        return Clock.now();
    }

    @Replace
    static String[] arguments() {
        return ARGUMENTS;
    }

    @Replace
    public static String systemVersion() {
        return Board.NAME;
    }

    @Replace
    public static String hostName() {
        return Board.NAME;
    }

    @Replace
    @Uninterruptible
    static Address reserve(Address bytes) {
        Address memory = Ram.take(bytes);
        if (!memory.isZero()) {
            Memory.fillWords(memory, memory.plus(Ram.rounded(bytes)), Address.zero());
        }
        return memory;
    }

    /** Unless the heap has a size, some memory is left for stacks and buffers, if there can be any. */
    @Replace
    @Uninterruptible
    static Address heapRoom() {
        return Ram.largest(Build.HEAP_LIMIT == 0 && NativeMemoryOnBoardPatch.isUsed());
    }

    @Replace
    @Uninterruptible
    static void release(Address memory, Address bytes) {
        Ram.give(memory, bytes);
    }

    @Replace
    @Uninterruptible
    static boolean spawn(Address context) {
        // Any number will do to say that the thread is on its stack.
        ThreadContext.slot(context, ThreadContext.TID).storeInt(0, 1);
        Scheduler.add(context);
        return true;
    }

    @Replace
    @Uninterruptible
    static boolean setLevel(Address context, int level) {
        Scheduler.setLevel(context, level);
        return true;
    }

    @Replace
    @NoStackCheck
    public static void yieldProcessor() {
        Scheduler.endTurn();
        Safepoints.poll();
    }

    @Replace
    @Uninterruptible
    static void sleep(long nanos) {
        boolean unmasked = Cpu.mask();
        if (!Parts.interrupts() || !Traps.hasHandled) {
            Clock.setAlarm(Clock.after(nanos));
            Cpu.sleep();
        }
        Traps.hasHandled = false;
        Cpu.restore(unmasked);
    }

    @Replace
    @Uninterruptible
    static void await(Address word, int expected, long nanos) {
        Scheduler.await(word, expected, nanos);
    }

    @Replace
    @NoStackCheck
    static void awaitBlocked(Address word, int expected, long nanos) {
        Address request = Address.onStack(16);
        request.storeLong(0, nanos);
        request.storeWord(8, word);
        request.storeInt(12, expected);
        Registers.call(blocker(), request);
    }

    @Replace
    @Uninterruptible
    static void wake(Address word, int count) {
        Scheduler.wake(word);
    }

    @CodeOf("beginThread")
    static native Address threadEntry();

    @NoStackCheck
    private static void beginThread() {
        Cpu.unmask();
        Threads.begin(ThreadContext.load(ThreadContext.SELF));
        Scheduler.exit();
    }

    @CodeOf("awaitFrom")
    private static native Address blocker();

    @Uninterruptible
    private static Address awaitFrom(Address registers, Address request) {
        Safepoints.block(registers);
        Scheduler.await(request.loadWord(8), request.loadInt(12), request.loadLong(0));
        Safepoints.unblock();
        return request;
    }
}
