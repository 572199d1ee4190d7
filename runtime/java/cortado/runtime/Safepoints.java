package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Lets one thread stop all the others.
 *
 * <p>A thread is either running or <em>blocked</em>: it has left an anchor for walking its stack, and touches
 * no object until it has asked whether it may. A stopper raises each running thread's stack limit, which sends that
 * thread to {@link #poll} from its next stack check or loop. It need not wait for one that is in a system call.
 *
 * <p>Only the holder of the <em>token</em> may stop threads or change their list.
 */
public final class Safepoints {
    /** A running thread may overwrite the raised limit, so the stopper raises it again this often. */
    static final long RETRY_NANOS = 1_000_000;

    private static final Futex TOKEN = new Futex();
    private static final Futex STOPPING = new Futex();

    /** Set by each thread that blocks during a stop. */
    private static final Futex ARRIVED = new Futex();

    /** The contexts of all live threads. */
    static Address contexts;

    private Safepoints() {}

    /** What compiled code calls when it finds its stack limit raised. */
    @Cold
    @NoStackCheck
    static void poll() {
        ThreadContext.store(ThreadContext.STACK_LIMIT, ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT));
        Registers.call(pauser(), Address.zero());
    }

    /** As {@link #poll}, for a thread whose last interruptible frame this block describes. */
    @Uninterruptible
    static void pollAt(Address registers) {
        ThreadContext.store(ThreadContext.STACK_LIMIT, ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT));
        pause(registers, Address.zero());
    }

    /** Whether the running thread should come to a safepoint. */
    @Inline
    @Uninterruptible
    static boolean isAsked() {
        return Parts.threads()
                && !ThreadContext.load(ThreadContext.STACK_LIMIT).is(ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT));
    }

    /** A poll for code that has no stack checks. Tells whether it was a safepoint. */
    @Inline
    @NoStackCheck
    public static boolean pollIfAsked() {
        boolean asked = isAsked();
        if (asked) {
            poll();
        }
        return asked;
    }

    @NoStackCheck
    static void takeToken() {
        Registers.call(tokenTaker(), Address.zero());
    }

    /** @param registers the block that describes the caller's last interruptible frame */
    @Uninterruptible
    static void takeToken(Address registers) {
        if (Parts.threads() && !TOKEN.claim()) {
            block(registers);
            do {
                Platform.await(TOKEN.address(), 1, Long.MAX_VALUE);
            } while (!TOKEN.claim());
        }
        ThreadContext.store(ThreadContext.ANCHOR, registers);
        ThreadContext.store(ThreadContext.BLOCKED, Address.zero());
        Watermarks.resume();
    }

    /** For a thread that has no context, and so holds nobody up. */
    @Uninterruptible
    static void takeTokenFromOutside() {
        while (!TOKEN.claim()) {
            Platform.await(TOKEN.address(), 1, Long.MAX_VALUE);
        }
    }

    @Uninterruptible
    static void releaseToken() {
        if (Parts.threads()) {
            Fences.release();
            TOKEN.set(0);
            Platform.wake(TOKEN.address(), 1);
        }
    }

    @Uninterruptible
    static void stopOthers() {
        if (!Parts.threads()) {
            return;
        }
        STOPPING.set(1);
        RemoteFences.heavy();
        while (true) {
            ARRIVED.set(0);
            Fences.full();
            boolean anyRunning = false;
            for (Address context = contexts; !context.isZero(); context = next(context)) {
                if (!context.is(ThreadContext.load(ThreadContext.SELF))
                        && ThreadContext.get(context, ThreadContext.BLOCKED).isZero()) {
                    requestPoll(context);
                    anyRunning = true;
                }
            }
            if (!anyRunning) {
                Fences.acquire();
                return;
            }
            awaitArrival(ARRIVED.address());
        }
    }

    @Uninterruptible
    static void resumeOthers() {
        if (Parts.threads()) {
            Fences.release();
            STOPPING.set(0);
            Platform.wake(STOPPING.address(), Integer.MAX_VALUE);
        }
    }

    @Uninterruptible
    static void requestPoll(Address context) {
        ThreadContext.set(context, ThreadContext.STACK_LIMIT, Address.of(-1));
        if (Incremental.ENABLED) {
            ThreadContext.set(context, ThreadContext.WATERMARK, Address.zero());
        }
    }

    @Uninterruptible
    static Address next(Address context) {
        return Parts.threads() ? ThreadContext.get(context, ThreadContext.NEXT) : Address.zero();
    }

    @Uninterruptible
    static void block(Address registers) {
        ThreadContext.store(ThreadContext.ANCHOR, registers);
        Fences.release();
        ThreadContext.store(ThreadContext.BLOCKED, Address.of(1));
        Fences.full();
        if (STOPPING.get() != 0) {
            ARRIVED.set(1);
            Platform.wake(ARRIVED.address(), 1);
            if (Build.ON_RTOS) {
                // The stopper has lent this thread its priority, and must run to take that back.
                Platform.yieldProcessor();
            }
        }
    }

    /** Saves a fence. A stopper that has only just begun may then notice this thread only when it looks again. */
    @Inline
    @Uninterruptible
    static void blockQuickly(Address registers) {
        ThreadContext.store(ThreadContext.ANCHOR, registers);
        Fences.release();
        ThreadContext.store(ThreadContext.BLOCKED, Address.of(1));
        if (Parts.threads() && STOPPING.get() != 0) {
            blockForStopper(registers);
        }
    }

    @Cold
    @Uninterruptible
    private static void blockForStopper(Address registers) {
        block(registers);
    }

    /** {@link #unblock}, with its usual case in line. */
    @Inline
    @Uninterruptible
    static void unblockQuickly() {
        ThreadContext.store(ThreadContext.BLOCKED, Address.zero());
        RemoteFences.light();
        if (STOPPING.get() != 0 || !ThreadContext.load(ThreadContext.SUSPENDED).isZero()) {
            unblockAfterStopper();
        }
        Fences.acquire();
        Watermarks.resume();
    }

    @Cold
    @Uninterruptible
    private static void unblockAfterStopper() {
        unblock();
    }

    /** Each side writes its own word before it reads the other's, so a stopper and a leaver cannot miss each other. */
    @Uninterruptible
    static void unblock() {
        Address suspended = ThreadContext.slot(ThreadContext.load(ThreadContext.SELF), ThreadContext.SUSPENDED);
        while (true) {
            ThreadContext.store(ThreadContext.BLOCKED, Address.zero());
            Fences.full();
            if (STOPPING.get() == 0 && suspended.loadInt(0) == 0) {
                Fences.acquire();
                Watermarks.resume();
                return;
            }
            block(ThreadContext.load(ThreadContext.ANCHOR));
            awaitResumption(STOPPING.address());
            Platform.await(suspended, 1, Long.MAX_VALUE);
        }
    }

    @Inline
    @Uninterruptible
    private static void awaitArrival(Address arrived) {
        Platform.await(arrived, 0, RETRY_NANOS);
    }

    @Inline
    @Uninterruptible
    private static void awaitResumption(Address stopping) {
        Platform.await(stopping, 1, Long.MAX_VALUE);
    }

    @CodeOf("pause")
    private static native Address pauser();

    @Uninterruptible
    private static Address pause(Address registers, Address unused) {
        block(registers);
        unblock();
        return unused;
    }

    @CodeOf("takeTokenFrom")
    private static native Address tokenTaker();

    @Uninterruptible
    private static Address takeTokenFrom(Address registers, Address unused) {
        takeToken(registers);
        return unused;
    }
}
