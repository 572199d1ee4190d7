package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * What the runtime keeps of each task of an RTOS that runs Java, and the sleeping and waking of those.
 *
 * <p>A task's record follows its context, and starts with the port's {@code struct cortado_task}.
 */
@Uninterruptible
final class RtosTasks {
    static final int BYTES = 12 * WORD_BYTES;

    // The structure. The port's own five words come next.
    private static final int RUN = 0;
    private static final int STACK_START = WORD_BYTES;
    private static final int STACK_END = 2 * WORD_BYTES;

    /** The word that it sleeps on, or zero, and the next task that sleeps. */
    private static final int WORD = 8 * WORD_BYTES;

    private static final int NEXT = 9 * WORD_BYTES;

    /** The level that Java has given it; 0 for a task of C that has had none. */
    private static final int LEVEL = 10 * WORD_BYTES;

    /** Whether it runs at a priority that is one of the {@link Loans}. */
    private static final int IN_DEBT = 11 * WORD_BYTES;

    /** A sleep may end early, so the port need not count further, or divide 64 bits. */
    private static final int MOST_MICROS = 1_000_000_000;

    /** Guarded by the brief lock. */
    private static Address sleepers;

    private RtosTasks() {}

    @Inline
    static Address of(Address context) {
        return context.plus(ThreadContext.BYTES);
    }

    @Inline
    static Address contextOf(Address task) {
        return task.minus(ThreadContext.BYTES);
    }

    @Inline
    static Address running() {
        return of(ThreadContext.load(ThreadContext.SELF));
    }

    @Inline
    static void setRun(Address task, Address function) {
        task.storeWord(RUN, function);
    }

    @Inline
    static Address stackStart(Address task) {
        return task.loadWord(STACK_START);
    }

    @Inline
    static Address stackEnd(Address task) {
        return task.loadWord(STACK_END);
    }

    static int levelOf(Address context) {
        int level = of(context).loadInt(LEVEL);
        return level == 0 ? Thread.NORM_PRIORITY : level;
    }

    /** The caller holds the token, so nobody lends the task a priority meanwhile. */
    static boolean setLevel(Address context, int level) {
        Loans.repay(context);
        of(context).storeInt(LEVEL, level);
        boolean isGranted = CValues.toBoolean(RtosPort.setPriority(of(context), level));
        ParkingLotInFirmwarePatch.wakeContenders();
        return isGranted;
    }

    @Inline
    static boolean isInDebt(Address context) {
        return of(context).loadInt(IN_DEBT) != 0;
    }

    @Inline
    static void setInDebt(Address context, boolean isInDebt) {
        of(context).storeInt(IN_DEBT, isInDebt ? 1 : 0);
    }

    /** As {@link Platform#await}. A signal that comes after the time is up only ends the next sleep early. */
    static void await(Address word, int expected, long nanos) {
        Address task = running();
        RtosPort.lock(RtosPort.BRIEF_LOCK);
        if (word.loadVolatileInt(0) == expected) {
            task.storeWord(WORD, word);
            task.storeWord(NEXT, sleepers);
            sleepers = task;
            RtosPort.unlock(RtosPort.BRIEF_LOCK);
            RtosPort.await(nanos < MOST_MICROS * 1000L ? (int) ((nanos + 999) / 1000) : MOST_MICROS);
            RtosPort.lock(RtosPort.BRIEF_LOCK);
            unlist(task);
        }
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
    }

    /** Wakes all that sleep on a word. None of them can end meanwhile, since it needs the lock to leave the list. */
    static void wake(Address word) {
        RtosPort.lock(RtosPort.BRIEF_LOCK);
        for (Address task = sleepers; !task.isZero(); task = task.loadWord(NEXT)) {
            if (task.loadWord(WORD).is(word)) {
                task.storeWord(WORD, Address.zero());
                RtosPort.signal(task);
            }
        }
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
    }

    private static void unlist(Address task) {
        if (sleepers.is(task)) {
            sleepers = task.loadWord(NEXT);
            return;
        }
        Address before = sleepers;
        while (!before.loadWord(NEXT).is(task)) {
            before = before.loadWord(NEXT);
        }
        before.storeWord(NEXT, task.loadWord(NEXT));
    }
}
