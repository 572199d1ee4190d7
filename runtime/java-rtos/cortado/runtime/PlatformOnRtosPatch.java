package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** The platform of an RTOS, by the functions of its {@link RtosPort} alone. The program is a library, so it has threads. */
@Patch
final class PlatformOnRtosPatch {
    private static final String NAME = "rtos";

    /** The runtime's memory is aligned to this, and the port's only to a word. */
    private static final int ALIGNMENT = 16;

    // A request to sleep.
    private static final int NANOS = 0;
    private static final int WORD = 8;
    private static final int EXPECTED = 16;

    // A request to read or write.
    private static final int BYTES = 0;
    private static final int COUNT = 8;
    private static final int STREAM = 12;

    private PlatformOnRtosPatch() {}

    @Replace
    @Uninterruptible
    public static void exit(int status) {
        while (true) {
            RtosPort.exit(status);
        }
    }

    @Replace
    public static int read(int descriptor, byte[] bytes, int offset, int count) {
        return descriptor == RtosPort.INPUT ? transfer(descriptor, bytes, offset, count) : -Linux.EBADF;
    }

    @Replace
    public static int write(int descriptor, byte[] bytes, int offset, int count) {
        boolean isOpen = descriptor == RtosPort.OUTPUT || descriptor == RtosPort.ERROR;
        return isOpen ? transfer(descriptor, bytes, offset, count) : -Linux.EBADF;
    }

    @Replace
    @Uninterruptible
    static void writeError(byte[] bytes, int count) {
        RtosPort.write(RtosPort.ERROR, ObjectHeader.element(bytes, 0), count);
    }

    @Replace
    public static long timeOfDay() {
        return RtosPort.time(RtosPort.CALENDAR_CLOCK);
    }

    @Replace
    @Uninterruptible
    public static long steadyTime() {
        return RtosPort.time(RtosPort.STEADY_CLOCK);
    }

    @Replace
    public static String systemVersion() {
        return NAME;
    }

    @Replace
    public static String hostName() {
        return NAME;
    }

    /** The word before the memory has the address that the port gave. */
    @Replace
    @Uninterruptible
    static Address reserve(Address bytes) {
        Address rounded = bytes.plus(ALIGNMENT - 1).and(-ALIGNMENT);
        Address block = rounded.plus(ALIGNMENT).isBelow(bytes) ? Address.zero() : RtosPort.allocate(rounded.plus(ALIGNMENT));
        if (block.isZero()) {
            return block;
        }
        Address memory = block.plus(ALIGNMENT).and(-ALIGNMENT);
        memory.storeWord(-WORD_BYTES, block);
        Memory.fillWords(memory, memory.plus(rounded), Address.zero());
        return memory;
    }

    @Replace
    @Uninterruptible
    static void release(Address memory, Address bytes) {
        RtosPort.free(memory.loadWord(-WORD_BYTES));
    }

    @Replace
    @Uninterruptible
    static boolean setLevel(Address context, int level) {
        return RtosTasks.setLevel(context, level);
    }

    @Replace
    @Uninterruptible
    public static void yieldProcessor() {
        RtosPort.await(0);
    }

    /** Only until the analysis finds the threads does it seem that there are none. */
    @Replace
    static void sleep(long nanos) {}

    @Replace
    @Uninterruptible
    static void await(Address word, int expected, long nanos) {
        RtosTasks.await(word, expected, nanos);
    }

    @Replace
    @NoStackCheck
    static void awaitBlocked(Address word, int expected, long nanos) {
        Address request = Address.onStack(24);
        request.storeLong(NANOS, nanos);
        request.storeWord(WORD, word);
        request.storeInt(EXPECTED, expected);
        Registers.call(sleeper(), request);
    }

    @Replace
    @Uninterruptible
    static void wake(Address word, int count) {
        RtosTasks.wake(word);
    }

    @CodeOf("awaitFrom")
    private static native Address sleeper();

    @Uninterruptible
    private static Address awaitFrom(Address registers, Address request) {
        Safepoints.block(registers);
        RtosTasks.await(request.loadWord(WORD), request.loadInt(EXPECTED), request.loadLong(NANOS));
        Safepoints.unblock();
        return request;
    }

    /** A console may be slow, so collections go on meanwhile, and the array is pinned. */
    @NoStackCheck
    private static int transfer(int stream, byte[] bytes, int offset, int count) {
        Address pin = Address.onStack(16);
        Address request = Address.onStack(16);
        request.storeWord(BYTES, Pins.add(pin, bytes).plus(offset));
        request.storeInt(COUNT, count);
        request.storeInt(STREAM, stream);
        int result = Registers.call(transferrer(), request).toInt();
        Pins.remove(pin);
        return result;
    }

    @CodeOf("transferFrom")
    private static native Address transferrer();

    @Uninterruptible
    private static Address transferFrom(Address registers, Address request) {
        Safepoints.block(registers);
        int count = request.loadInt(COUNT);
        if (request.loadInt(STREAM) == RtosPort.INPUT) {
            count = RtosPort.read(request.loadWord(BYTES), count);
        } else {
            RtosPort.write(request.loadInt(STREAM), request.loadWord(BYTES), count);
        }
        Safepoints.unblock();
        return Address.of(count);
    }
}
