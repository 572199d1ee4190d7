package cortado.runtime;

import cortado.annotation.Extern;

/**
 * The stubs that each back end supplies, around a <em>register block</em>: an array of words that
 * holds a program counter, a stack pointer, then every callee-saved register.
 */
final class Registers {
    static final int PROGRAM_COUNTER = 0;
    static final int STACK_POINTER = 1;
    static final int FIRST_SAVED = 2;

    /** The size of a block on this family of CPUs. With soft float it is smaller. */
    static final int MOST_WORDS = switch (Build.ARCHITECTURE) {
        case "x86" -> 6;
        case "x86_64" -> 8;
        case "mips" -> 22;
        case "arm" -> 25;
        default -> 64;
    };

    private Registers() {}

    /**
     * Calls {@code function(block, argument)} with a block that describes the caller, and gives its
     * result. The caller goes on with the callee-saved registers that the block then holds.
     */
    @Extern("cortado_with_registers")
    static native Address call(Address function, Address argument);

    /** The same from uninterruptible code. No walk of the thread's stack may see this call. */
    @Extern(value = "cortado_save_registers", leaf = true)
    static native Address callUnseen(Address function, Address argument);

    /** Goes on in the frame that a block describes. */
    @Extern(value = "cortado_resume", leaf = true)
    static native void resume(Address block);

    /** Calls a function that never returns, on another stack. A stack walk ends there. */
    @Extern(value = "cortado_call_on_stack", leaf = true)
    static native void callOnStack(Address function, Address top);
}
