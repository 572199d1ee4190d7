package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.Cold;
import cortado.annotation.Extern;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Takes a thread from Java into C and back. The compiler writes the code around these steps.
 *
 * <p>A thread in C is blocked, so collections go on without it. When C calls Java, the entry leaves a <em>crossing</em>
 * in its frame, with the anchor of the Java frames beyond that C code. A stack walk goes on from there. No exception
 * passes C's frames: it waits in its {@link Thread} until C returns.
 */
public final class Crossings {
    // A crossing.
    private static final int OUTER = 0;
    private static final int ANCHOR = WORD_BYTES;
    private static final int CALLERS_REGISTER = 2 * WORD_BYTES;

    private Crossings() {}

    /** The running thread's {@code JNIEnv}, which is a word of its context. */
    @Inline
    @Uninterruptible
    public static Address environment(Address functions) {
        return environmentOf(ThreadContext.load(ThreadContext.SELF), functions);
    }

    @Inline
    @Uninterruptible
    public static Address environmentOf(Address context, Address functions) {
        ThreadContext.set(context, ThreadContext.JNI_FUNCTIONS, functions);
        return ThreadContext.slot(context, ThreadContext.JNI_FUNCTIONS);
    }

    /** The stack pointer with which C called the entry whose frame holds this memory. */
    @NoStackCheck
    public static Address callerOf(Address memory) {
        return Registers.call(callerFinder(), memory);
    }

    /** Keeps what Java has thrown at C. */
    @NoStackCheck
    public static void hold(Throwable exception) {
        ThreadPatch thread = Threads.current();
        if (thread != null) {
            thread.heldException = exception;
        }
    }

    /** Gives up the exception that is held; null if there is none. */
    @Inline
    public static Throwable take() {
        Throwable exception = Threads.current().heldException;
        if (exception != null) {
            Threads.current().heldException = null;
        }
        return exception;
    }

    /** After C has returned. */
    @Inline
    static void rethrow() throws Throwable {
        Throwable exception = take();
        if (exception != null) {
            throw exception;
        }
    }

    /** Just before a call of C. Gives the context, for {@link #comeBack}. */
    @Inline
    @Uninterruptible
    static Address leave(Address registers) {
        Safepoints.blockQuickly(registers);
        return ThreadContext.load(ThreadContext.SELF);
    }

    @Inline
    @Uninterruptible
    static void comeBack(Address context) {
        reclaimSegment(context);
        resume();
    }

    @Inline
    @Uninterruptible
    static Address contextOf(Address environment) {
        return environment.minus(ThreadContext.JNI_FUNCTIONS * WORD_BYTES);
    }

    /** The first thing that an entry from C does. */
    @Uninterruptible
    static void enter(Address crossing, Address context) {
        if (ThreadContext.get(context, ThreadContext.BLOCKED).isZero()) {
            Platform.fatal("C has called Java from a leaf function, a signal handler, or with another thread's JNIEnv\n");
        }
        reclaimSegment(context);
        if (borrowsRegister()) {
            crossing.storeWord(CALLERS_REGISTER, contextRegister());
            ThreadContext.install(context);
        }
        crossing.storeWord(OUTER, ThreadContext.load(ThreadContext.CROSSING));
        crossing.storeWord(ANCHOR, ThreadContext.load(ThreadContext.ANCHOR));
        resume();
        Fences.release();
        ThreadContext.store(ThreadContext.CROSSING, crossing);
    }

    /** Whether the context is in a register that an entry must give back to C. */
    @Inline
    @Uninterruptible
    static boolean borrowsRegister() {
        return !Build.IS_X86;
    }

    /** The last thing that an entry calls. Gives what C had in that register. */
    @Uninterruptible
    static Address exit(Address crossing) {
        Address anchor = crossing.loadWord(ANCHOR);
        ThreadContext.store(ThreadContext.CROSSING, crossing.loadWord(OUTER));
        if (Incremental.ENABLED) {
            // C tests no watermark. This also waits for any thread whose scan is reading the crossing.
            Watermarks.cross((anchor.isZero() ? Address.of(-1) : stackPointer(anchor)).minus(1));
        }
        Safepoints.blockQuickly(anchor);
        return borrowsRegister() ? crossing.loadWord(CALLERS_REGISTER) : Address.zero();
    }

    /** The optimiser removes stack checks by the calls that it sees, and it does not see C's. */
    @Inline
    @NoStackCheck
    static void checkStack() {
        if (Address.onStack(8).isBelow(ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT))) {
            Failures.stackOverflow();
        }
    }

    /** Whether Java called the C code that called the innermost entry. */
    @Uninterruptible
    static boolean isCalledBack() {
        return !ThreadContext.load(ThreadContext.CROSSING).loadWord(ANCHOR).isZero();
    }

    /** Where a walk goes on after it has come to C's frames; zero if there is no Java beyond them. */
    @Uninterruptible
    static Address anchorBeyond(Address frame, Address context) {
        Address crossing = ThreadContext.get(context, ThreadContext.CROSSING);
        for (Fences.acquire(); !crossing.isZero(); crossing = crossing.loadWord(OUTER)) {
            Address anchor = crossing.loadWord(ANCHOR);
            if (anchor.isZero() || !stackPointer(anchor).isBelow(Frame.stackPointer(frame))) {
                return anchor;
            }
        }
        return crossing;
    }

    /** As {@link Frame#next}, and on past C's frames. */
    @Inline
    @Uninterruptible
    static boolean next(Address frame, Address context) {
        return Frame.next(frame) || Build.WITH_C && startBeyond(frame, context);
    }

    @Uninterruptible
    private static boolean startBeyond(Address frame, Address context) {
        Address anchor = anchorBeyond(frame, context);
        return !anchor.isZero() && Frame.first(frame, anchor);
    }

    @Inline
    @Uninterruptible
    private static void resume() {
        if (Parts.threads()) {
            Safepoints.unblockQuickly();
        } else {
            ThreadContext.store(ThreadContext.BLOCKED, Address.zero());
        }
    }

    /** C never changes the segment that holds the context on x86, but another Java library in the process does. */
    @Inline
    @Uninterruptible
    private static void reclaimSegment(Address context) {
        if (Build.IS_X86 && Build.IS_GUEST && !ThreadContext.load(ThreadContext.SELF).is(context)) {
            reinstall(context);
        }
    }

    @Cold
    @Uninterruptible
    private static void reinstall(Address context) {
        ThreadContext.install(context);
    }

    @Inline
    @Uninterruptible
    private static Address stackPointer(Address registers) {
        return registers.loadWord(Registers.STACK_POINTER * WORD_BYTES);
    }

    @Extern(value = "cortado_context_register", leaf = true)
    static native Address contextRegister();

    @CodeOf("findCaller")
    private static native Address callerFinder();

    @Uninterruptible
    private static Address findCaller(Address registers, Address memory) {
        Address frame = Address.onStack(Frame.BYTES);
        for (boolean found = Frame.first(frame, registers); found && !memory.isBelow(Frame.stackPointer(frame)); ) {
            found = Frame.next(frame);
        }
        return Frame.stackPointer(frame);
    }
}
