package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Export;
import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;
import cortado.hardware.InterruptController;
import cortado.hardware.InterruptHandler;

/**
 * Where every interrupt and fault goes. Handlers run one at a time, on a stack of their own at the end of RAM.
 *
 * <p>The program's handlers also get a context of their own, with no room to allocate.
 */
public final class Traps {
    /** The most that a back end's entry saves. */
    private static final int SAVED_BYTES = Build.IS_X86 ? 544 : 224;

    /** The stack for the frames of the program's handlers. */
    private static final int HANDLER_BYTES = 512;

    private static final InterruptHandler[] HANDLERS = new InterruptHandler[Board.INTERRUPT_LINES];

    /** Arrays of the image never move. */
    private static final long[] CONTEXT = new long[ThreadContext.BYTES / 8 + 1];

    private static boolean isInHandler;

    /** Whether one of the program's handlers has run since the only thread last slept. */
    static boolean hasHandled;

    private Traps() {}

    /** Null takes the line's handler away. */
    @Needs("interrupts")
    public static void attach(int line, InterruptHandler handler) {
        requireFreeLine(line);
        boolean unmasked = Cpu.mask();
        HANDLERS[line] = handler;
        setEnabled(line, handler != null);
        Cpu.restore(unmasked);
    }

    public static void setEnabled(int line, boolean enabled) {
        requireFreeLine(line);
        boolean unmasked = Cpu.mask();
        if (enabled && HANDLERS[line] != null) {
            Board.CONTROLLER.enable(line);
        } else {
            Board.CONTROLLER.disable(line);
        }
        Cpu.restore(unmasked);
    }

    /** Ends a critical section of the program, and lets in a thread that has become due during it. */
    @Uninterruptible
    public static void endCriticalSection() {
        if (Parts.threads()) {
            Scheduler.review();
        }
        Cpu.unmask();
    }

    /** If only a fault can come, which is the end, it may overwrite the main thread's stack. */
    @Uninterruptible
    static Address stackBytes() {
        if (!Parts.interrupts() && !Clock.isUsed()) {
            return Address.zero();
        }
        return Ram.rounded(Firmware.stackReserve().plus(SAVED_BYTES + (Parts.interrupts() ? HANDLER_BYTES : 0)));
    }

    @Uninterruptible
    static void start(Address stackTop) {
        Cpu.CHOSEN.start();
        if (Parts.interrupts()) {
            Address bottom = stackTop.minus(stackBytes());
            Stacks.adopt(context(), bottom, Address.zero(), bottom.plus(Firmware.stackReserve()), Address.zero());
            ThreadContext.set(context(), ThreadContext.LOCKS_END, Stacks.top(context()));
        }
        if (Parts.interrupts() || Clock.isUsed()) {
            if (Board.CONTROLLER != null) {
                Board.CONTROLLER.start();
            }
            if (Clock.isUsed()) {
                Clock.start();
            }
        }
    }

    @Uninterruptible
    static void allow() {
        Cpu.restore(Parts.interrupts() || Clock.isUsed());
    }

    /** Whether one of the program's handlers is running. */
    @Inline
    @Uninterruptible
    static boolean isHandling() {
        return Parts.interrupts() && isInHandler;
    }

    /** The compiler lets a handler allocate only on its way to an exception. */
    @Uninterruptible
    static void refuseInHandler() {
        if (isHandling()) {
            Platform.fatal("an interrupt handler threw an exception\n");
        }
    }

    @Export("cortado_trap")
    @Uninterruptible
    static void enter(int cause, int pc) {
        if (!Parts.interrupts() && !Clock.isUsed() || Cpu.CHOSEN.isFault(cause)) {
            fault(cause, pc);
        } else if (Cpu.CHOSEN.isOwnTimer(cause)) {
            tick();
        } else if (Board.CONTROLLER != null) {
            int line = Board.CONTROLLER.accept(cause);
            if (line != InterruptController.NONE) {
                if (line == Board.TIMER.line()) {
                    tick();
                } else if (Parts.interrupts()) {
                    dispatch(line);
                }
                Board.CONTROLLER.finish(line);
            }
        }
    }

    @Uninterruptible
    private static void tick() {
        if (Clock.isUsed() && Clock.ring() && Parts.threads()) {
            Scheduler.tick();
        }
    }

    /** Nothing here may use the interrupted context, not even to test its watermark: C may have taken its register. */
    @Uninterruptible
    private static void dispatch(int line) {
        Address interrupted =
                Build.WITH_C && !Build.IS_X86 ? Crossings.contextRegister() : ThreadContext.load(ThreadContext.SELF);
        Cpu.CHOSEN.install(context());
        if (Parts.threads()) {
            ThreadContext.store(ThreadContext.THREAD, ThreadContext.get(Scheduler.runningContext(), ThreadContext.THREAD));
        }
        isInHandler = true;
        Registers.callUnseen(handling(), Address.of(line));
        isInHandler = false;
        hasHandled = true;
        Cpu.CHOSEN.install(interrupted);
    }

    @CodeOf("handle")
    @Uninterruptible
    private static native Address handling();

    @NoStackCheck
    private static Address handle(Address registers, Address line) {
        try {
            run(HANDLERS[line.toInt()]);
        } catch (Throwable thrown) {
            refuseInHandler();
        }
        return line;
    }

    /** The compiler checks that nothing which this calls allocates or waits. */
    @NoStackCheck
    private static void run(InterruptHandler handler) {
        if (handler != null) {
            handler.handle();
        }
    }

    @Uninterruptible
    private static void fault(int cause, int pc) {
        // With no debugger there, the call that reports an exit is a fault too.
        if (!PlatformOnBoardPatch.hasExited) {
            Platform.complain(Cpu.CHOSEN.describe(cause));
            say(" at 0x", pc);
            say(", detail 0x", Cpu.CHOSEN.detail(cause));
            Terminal.complain((byte) '\n');
        }
        Platform.exit(Platform.FATAL_STATUS);
    }

    @Uninterruptible
    private static void say(String text, int number) {
        Platform.complain(text);
        for (int shift = 28; shift >= 0; shift -= 4) {
            int digit = number >>> shift & 15;
            Terminal.complain((byte) (digit + (digit < 10 ? '0' : 'a' - 10)));
        }
    }

    @Uninterruptible
    private static Address context() {
        return ObjectHeader.element(CONTEXT, 0);
    }

    private static void requireFreeLine(int line) {
        if (line < 0 || line >= Board.INTERRUPT_LINES) {
            throw new IllegalArgumentException("the board has no interrupt line " + line);
        }
        if (line == Board.TIMER.line()) {
            throw new IllegalArgumentException("the board's timer has interrupt line " + line);
        }
    }
}
