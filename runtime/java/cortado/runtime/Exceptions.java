package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Takes an exception to the innermost handler.
 *
 * <p>The frame table knows only where handlers are. A handler tests the exception's class itself,
 * and raises it again if no {@code catch} clause matches.
 */
public final class Exceptions {
    private Exceptions() {}

    /** Never returns. The exception is not null. */
    @Cold
    @NoStackCheck
    public static void raise(Throwable exception) {
        Registers.call(unwinder(), Address.of(exception));
    }

    /** Passes on what no {@code catch} clause matched. A debugger that stops at each throw does not stop here. */
    @Cold
    @NoStackCheck
    public static void raiseAgain(Throwable exception) {
        Registers.call(unwinder(), Address.of(exception));
    }

    /** The first thing that a handler does. */
    @Inline
    @Uninterruptible
    static Object caught() {
        return ThreadContext.load(ThreadContext.EXCEPTION).toObject();
    }

    @CodeOf("unwind")
    private static native Address unwinder();

    @Uninterruptible
    private static Address unwind(Address registers, Address exception) {
        ThreadContext.store(ThreadContext.EXCEPTION, exception);
        Address frame = Address.onStack(Frame.BYTES);
        for (boolean found = Frame.first(frame, registers); found; found = Frame.next(frame)) {
            if (Frame.hasHandler(frame)) {
                if (Incremental.ENABLED) {
                    dropInnerFrames(frame, registers);
                }
                Frame.resumeAtHandler(frame);
            }
            if (Chunks.areNeeded() && Safepoints.isAsked()) {
                dropInnerFrames(frame, registers);
                pollWithException(registers);
                Frame.first(frame, registers);
            }
        }
        Platform.fatal("an exception found no handler\n");
        return Address.zero();
    }

    /** Makes the register block describe this frame. */
    @Uninterruptible
    private static void dropInnerFrames(Address frame, Address registers) {
        Frame.capture(frame);
        if (Incremental.ENABLED) {
            Watermarks.beforeUnwinding(registers);
        }
    }

    @Uninterruptible
    private static void pollWithException(Address registers) {
        ThreadContext.store(ThreadContext.PAUSED_EXCEPTION, ThreadContext.load(ThreadContext.EXCEPTION));
        Safepoints.pollAt(registers);
        ThreadContext.store(ThreadContext.EXCEPTION, ThreadContext.load(ThreadContext.PAUSED_EXCEPTION));
        ThreadContext.store(ThreadContext.PAUSED_EXCEPTION, Address.zero());
    }
}
