package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The words that each thread has to itself. A slot must be a literal constant.
 *
 * <p>A context's memory is never freed, only reused, so a late wake-up through one does no harm.
 */
@Uninterruptible
final class ThreadContext {
    /** The next free byte of the thread's allocation buffer. */
    static final int CURSOR = 0;

    /** The end of that buffer. */
    static final int LIMIT = 1;

    /** A stack pointer at or below this is an overflow, or else another thread wants this one to stop. */
    static final int STACK_LIMIT = 2;

    /** The exception on its way to a handler. It is not a root. */
    static final int EXCEPTION = 3;

    /** The thread's stack of held monitors: its start, its next free entry, and its end. */
    static final int LOCKS = 4;

    static final int LOCKS_TOP = 5;
    static final int LOCKS_END = 6;

    /** What {@link #STACK_LIMIT} is when nobody wants the thread to stop. */
    static final int TRUE_STACK_LIMIT = 7;

    /** The {@link Thread}, which is a root. */
    static final int THREAD = 8;

    /** The context's own address, and that of the next one in its list. */
    static final int SELF = 9;

    static final int NEXT = 10;

    /** Not zero while the thread touches no object. */
    static final int BLOCKED = 11;

    /** The register block where a blocked thread's stack walk starts; zero if it has no frames yet. */
    static final int ANCHOR = 12;

    /** The memory that holds the thread's stack, and its size. */
    static final int STACK = 13;

    static final int STACK_BYTES = 14;

    /** Three words for the kernel to sleep on, each an {@code int} at the start of its slot. */
    static final int WAKE_UP = 15;

    static final int SUSPENDED = 16;

    /** The system's number for the thread. It is cleared when the thread has no more use for its stack and context. */
    static final int TID = 17;

    /** The exception of a thread that has come to a safepoint while it unwinds, which is a root; else zero. */
    static final int PAUSED_EXCEPTION = 18;

    /** These are for {@link Watermarks}. The mark, and what it is when nobody wants the thread to stop. */
    static final int WATERMARK = 19;

    static final int TRUE_WATERMARK = WATERMARK + 1;

    /** How far the scan is, and where it goes on among the monitors. */
    static final int SCAN = WATERMARK + 2;

    static final int UNSCANNED_LOCKS = WATERMARK + 3;

    /** A whole register block, which describes the first frame that is not scanned. */
    static final int WALK = WATERMARK + 4;

    /** The rest are for a program with C. A {@code JNIEnv} is the address of this one. */
    static final int JNI_FUNCTIONS = Incremental.ENABLED ? WALK + Registers.MOST_WORDS : WATERMARK;

    /** The innermost of the thread's {@link Crossings}, and the latest of its {@link Pins}. */
    static final int CROSSING = JNI_FUNCTIONS + 1;

    static final int PINS = JNI_FUNCTIONS + 2;

    /** Where the frames begin, on a stack that may be the host's. */
    static final int STACK_TOP = JNI_FUNCTIONS + 3;

    /** The string that an exported method last gave to C. */
    static final int LENT_TEXT = JNI_FUNCTIONS + 4;

    /** In a program with the interpreter, the innermost of the thread's {@link LoadedFrames}. */
    static final int LOADED_FRAME = Build.WITH_C ? LENT_TEXT + 1 : JNI_FUNCTIONS;

    /** Room for the slots, rounded up to a multiple of 8. */
    static final int BYTES = (Build.LOADS_CLASSES ? LOADED_FRAME + 1 : LOADED_FRAME) * WORD_BYTES + 7 & -8;

    private ThreadContext() {}

    /** Makes this memory the context of the running thread. */
    static native void install(Address context);

    static native Address load(int slot);

    static native void store(int slot, Address value);

    /** The address of a slot of any thread. */
    @Inline
    static Address slot(Address context, int slot) {
        return context.plus(slot * WORD_BYTES);
    }

    @Inline
    static Address get(Address context, int slot) {
        return context.loadWord(slot * WORD_BYTES);
    }

    @Inline
    static void set(Address context, int slot, Address value) {
        context.storeWord(slot * WORD_BYTES, value);
    }
}
