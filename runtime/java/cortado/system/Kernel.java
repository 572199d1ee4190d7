package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.exceptOnMips;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Linux;
import cortado.runtime.NativeMemory;

/**
 * Makes system calls for the class library.
 *
 * <p>Throughout this package a <em>result</em> is a value, or one of {@link Errno}'s numbers negated. Other threads
 * may collect during a call, so an argument that is an address must point to the stack or to native memory.
 */
public final class Kernel {
    /** Stands for the working directory where a call takes the descriptor of a directory. */
    public static final int AT_FDCWD = -100;

    private static final boolean ALIGNS_PAIRS = pick(0, 1, 0, 1, 1) != 0;
    private static final int RLIMIT_NOFILE = exceptOnMips(7, 5);

    private Kernel() {}

    /** Makes a call that a signal may end with EINTR. */
    public static int interruptible(int number, Address a, Address b, Address c, Address d, Address e, Address f) {
        int result;
        do {
            result = Errno.translate(Linux.block(number, a, b, c, d, e, f).toInt());
        } while (result == -Errno.EMFILE && raiseDescriptorLimit());
        return result;
    }

    public static int interruptible(int number, Address a, Address b, Address c) {
        return interruptible(number, a, b, c, zero(), zero(), zero());
    }

    /** Makes a call, again if a signal interrupts it. */
    public static int call(int number, Address a, Address b, Address c, Address d, Address e, Address f) {
        int result;
        do {
            result = interruptible(number, a, b, c, d, e, f);
        } while (result == -Errno.EINTR);
        return result;
    }

    public static int call(int number, Address a, Address b, Address c) {
        return call(number, a, b, c, zero(), zero(), zero());
    }

    public static int call(int number, int a, int b, int c) {
        return call(number, of(a), of(b), of(c));
    }

    /** Makes a call whose first arguments are a descriptor and a name. */
    public static int callAt(int number, int descriptor, byte[] name, Address c, Address d, Address e) {
        return call(number, of(descriptor), CStrings.path(name, Address.onStack(CStrings.PATH_BYTES)), c, d, e, zero());
    }

    public static int callAt(int number, int descriptor, byte[] name, int c) {
        return callAt(number, descriptor, name, of(c), zero(), zero());
    }

    /** An interruptible call whose fourth and last argument has 64 bits. */
    public static int callWithOffset(int number, int descriptor, Address buffer, int count, long offset) {
        return ALIGNS_PAIRS
                ? interruptible(number, of(descriptor), buffer, of(count), zero(), first(offset), second(offset))
                : interruptible(number, of(descriptor), buffer, of(count), first(offset), second(offset), zero());
    }

    /** A call whose second and last argument has 64 bits. */
    public static int callWithLength(int number, int descriptor, long length) {
        return ALIGNS_PAIRS
                ? call(number, of(descriptor), zero(), first(length), second(length), zero(), zero())
                : call(number, of(descriptor), first(length), second(length));
    }

    /** The most descriptors that the process can have. */
    public static int descriptorLimit() {
        long limit = descriptorLimits(Address.onStack(16)).loadWord(WORD_BYTES).toLong();
        return limit < 0 || limit > Integer.MAX_VALUE ? Integer.MAX_VALUE : (int) limit;
    }

    /** Native memory, for {@link NativeMemory#free}. */
    public static Address allocate(int bytes) {
        Address memory = NativeMemory.allocate(of(bytes));
        if (memory.isZero()) {
            throw new OutOfMemoryError("Native memory allocation failed");
        }
        return memory;
    }

    /** The JVM raises the soft limit to the hard one when it starts. Here that waits until it matters. */
    private static boolean raiseDescriptorLimit() {
        Address limits = descriptorLimits(Address.onStack(16));
        Address hard = limits.loadWord(WORD_BYTES);
        boolean below = limits.loadWord(0).isBelow(hard);
        limits.storeWord(0, hard);
        return below && Linux.call(SystemCall.SETRLIMIT, of(RLIMIT_NOFILE), limits, zero()).isZero();
    }

    private static Address descriptorLimits(Address limits) {
        Linux.call(SystemCall.GETRLIMIT, of(RLIMIT_NOFILE), limits, zero());
        return limits;
    }

    /** A 32-bit CPU passes the halves of a long in their order in memory. */
    private static Address first(long value) {
        return of(WORD_BYTES == 4 && Build.BIG_ENDIAN ? value >>> 32 : value);
    }

    private static Address second(long value) {
        return of(Build.BIG_ENDIAN ? value : value >>> 32);
    }
}
