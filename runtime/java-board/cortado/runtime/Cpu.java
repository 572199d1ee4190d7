package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** What differs between the families of CPUs on bare metal. The native methods are the back ends' stubs. */
@Uninterruptible
public abstract class Cpu {
    /** The one that the program was built for. Its calls are direct, and the others are dropped. */
    static final Cpu CHOSEN = switch (Build.ARCHITECTURE) {
        case "mips" -> new MipsCpu();
        case "powerpc" -> new PowerPcCpu();
        case "x86" -> new X86Cpu();
        default -> BoardFile.cpu().startsWith("cortex-m") ? new CortexMCpu() : new ArmCpu();
    };

    Cpu() {}

    /** Masks interrupts, and tells whether they were unmasked. */
    @Inline
    public static boolean mask() {
        return maskInterrupts() != 0;
    }

    /** Undoes {@link #mask}. */
    @Inline
    public static void restore(boolean unmasked) {
        if (unmasked) {
            unmask();
        }
    }

    @Extern(value = "cortado_device_fence", leaf = true)
    public static native void deviceFence();

    @Extern(value = "cortado_semihost", leaf = true)
    public static native void semihost(int operation, Address argument);

    @Extern(value = "cortado_unmask_interrupts", leaf = true)
    static native void unmask();

    /** Sleeps until an interrupt has been handled. They are masked before and after. */
    static void sleep() {
        idle();
        maskInterrupts();
    }

    /** {@link Address#compareAndSwap}. Threads switch only at safepoints, so only a handler could come between. */
    static int compareAndSwap(Address word, int expected, int value) {
        boolean unmasked = Parts.interrupts() && mask();
        int found = word.loadVolatileInt(0);
        if (found == expected) {
            word.storeVolatileInt(0, value);
        }
        restore(unmasked);
        return found;
    }

    /** Makes traps reach {@link Traps#enter}. */
    void start() {}

    /** Makes this memory the context of the running code. */
    void install(Address context) {
        ThreadContext.install(context);
    }

    /** Whether a trap is a fault, and not an interrupt. */
    abstract boolean isFault(int cause);

    /** Whether an interrupt is from a timer of the CPU's own, which has no line of the interrupt controller. */
    boolean isOwnTimer(int cause) {
        return false;
    }

    abstract String describe(int cause);

    /** The register that tells more of a fault: a status, or the address of the access. */
    abstract int detail(int cause);

    @Extern(value = "cortado_mask_interrupts", leaf = true)
    private static native int maskInterrupts();

    @Extern(value = "cortado_idle", leaf = true)
    private static native void idle();
}
