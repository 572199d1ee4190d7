package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Shares a board's one CPU among its threads. The most urgent that is ready runs, and equals take turns.
 *
 * <p>An interrupt never switches threads. It raises the running thread's stack limit, and that thread gives way at
 * its next stack check or poll. So every other thread is always at a safepoint.
 *
 * <p>A thread that wants a monitor lends its priority to the owner: when it would be chosen, the owner runs in its
 * place. That passes along a chain of owners, and leaves nothing to undo.
 *
 * <p>Each thread's record follows its context. Interrupts are masked around all that touches the records.
 */
@Uninterruptible
final class Scheduler {
    static final int TASK_BYTES = 32;

    /** When it stops sleeping. */
    private static final int DEADLINE = 0;

    /** The word that it sleeps on; zero if it is ready. */
    private static final int WORD = 8;

    private static final int LEVEL = 12;

    /** Among equals, the earliest runs. */
    private static final int TICKET = 16;

    /** The task that holds the monitor which it wants. */
    private static final int OWNER = 20;

    /** The register block that it goes on from; zero if it has not started. */
    private static final int REGISTERS = 24;

    private static final int NEXT = 28;

    private static final int SLICE_NANOS = 10_000_000;

    private static Address first;
    private static Address running;
    private static int count;
    private static int tickets;
    private static long sliceEnd;

    private Scheduler() {}

    /** The first thread to be added is the one that is running. */
    static void add(Address context) {
        Address task = taskOf(context);
        Memory.fillWords(task, task.plus(TASK_BYTES), Address.zero());
        task.storeInt(LEVEL, Thread.NORM_PRIORITY);
        boolean unmasked = Cpu.mask();
        makeReady(task);
        task.storeWord(NEXT, first);
        first = task;
        if (count++ == 0) {
            running = task;
        }
        Cpu.restore(unmasked);
    }

    static Address runningContext() {
        return contextOf(running);
    }

    static int levelOf(Address context) {
        return taskOf(context).loadInt(LEVEL);
    }

    static void setLevel(Address context, int level) {
        boolean unmasked = Cpu.mask();
        taskOf(context).storeInt(LEVEL, level);
        review();
        Cpu.restore(unmasked);
    }

    /** Says whose monitor the running thread is about to wait for; zero for nobody's. */
    static void lendPriority(Address context) {
        running.storeWord(OWNER, context.isZero() ? context : taskOf(context));
    }

    /** The running thread has left an anchor, as it has for {@link #preempt}. */
    static void await(Address word, int expected, long nanos) {
        boolean unmasked = Cpu.mask();
        if (word.loadInt(0) == expected) {
            running.storeWord(WORD, word);
            running.storeLong(DEADLINE, Clock.after(nanos));
            giveWay();
        }
        Cpu.restore(unmasked);
    }

    /** Lets a more urgent thread run, unless this one is in a critical section. */
    static void preempt() {
        if (Cpu.mask()) {
            giveWay();
            Cpu.unmask();
        }
    }

    /** Ends the running thread. Nothing else runs before it has left its stack. */
    static void exit() {
        Cpu.mask();
        if (first.is(running)) {
            first = running.loadWord(NEXT);
        }
        for (Address task = first; !task.isZero(); task = task.loadWord(NEXT)) {
            if (task.loadWord(NEXT).is(running)) {
                task.storeWord(NEXT, running.loadWord(NEXT));
            }
        }
        count--;
        ThreadContext.slot(contextOf(running), ThreadContext.TID).storeInt(0, 0);
        giveWay();
    }

    /** Wakes all that sleep on a word. */
    static void wake(Address word) {
        boolean unmasked = Cpu.mask();
        boolean any = false;
        for (Address task = first; !task.isZero(); task = task.loadWord(NEXT)) {
            if (task.loadWord(WORD).is(word)) {
                makeReady(task);
                any = true;
            }
        }
        if (any) {
            review();
        }
        Cpu.restore(unmasked);
    }

    /** Puts the running thread behind its equals. */
    static void endTurn() {
        boolean unmasked = Cpu.mask();
        running.storeInt(TICKET, ++tickets);
        Cpu.restore(unmasked);
    }

    /** Handles the alarm. */
    static void tick() {
        long now = Clock.now();
        for (Address task = first; !task.isZero(); task = task.loadWord(NEXT)) {
            if (!isReady(task) && task.loadLong(DEADLINE) <= now) {
                makeReady(task);
            }
        }
        if (sliceEnd <= now) {
            sliceEnd = now + SLICE_NANOS;
            running.storeInt(TICKET, ++tickets);
        }
        review();
    }

    /** Has the running thread give way soon, if it should. */
    static void review() {
        Address chosen = choose();
        if (!chosen.isZero() && !chosen.is(running)) {
            Safepoints.requestPoll(contextOf(running));
        }
        setAlarm();
    }

    private static void giveWay() {
        Address chosen;
        while ((chosen = choose()).isZero()) {
            setAlarm();
            Cpu.sleep();
        }
        setAlarm();
        if (!chosen.is(running)) {
            // The thread's anchor is further out.
            Registers.callUnseen(switcher(), chosen);
        }
        // Whatever asked for a poll has been served.
        ThreadContext.store(ThreadContext.STACK_LIMIT, ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT));
    }

    /** Zero if none is ready. */
    private static Address choose() {
        Address chosen = Address.zero();
        int highest = 0;
        for (Address task = first; !task.isZero(); task = task.loadWord(NEXT)) {
            int level = task.loadInt(LEVEL);
            Address runner = level < highest ? Address.zero() : runnerFor(task);
            if (!runner.isZero() && (level > highest || runner.loadInt(TICKET) - chosen.loadInt(TICKET) < 0)) {
                chosen = runner;
                highest = level;
            }
        }
        return chosen;
    }

    /** The task itself, or the owner that it waits for; zero if that sleeps too, or they are deadlocked. */
    private static Address runnerFor(Address task) {
        for (int left = count; left > 0 && !task.isZero(); left--) {
            if (isReady(task)) {
                return task;
            }
            task = task.loadWord(OWNER);
        }
        return Address.zero();
    }

    /** There are time slices only while threads compete, so an idle board sleeps until a deadline. */
    private static void setAlarm() {
        long earliest = Clock.NEVER;
        int ready = 0;
        for (Address task = first; !task.isZero(); task = task.loadWord(NEXT)) {
            if (isReady(task)) {
                ready++;
            } else if (task.loadLong(DEADLINE) < earliest) {
                earliest = task.loadLong(DEADLINE);
            }
        }
        Clock.setAlarm(ready > 1 && sliceEnd < earliest ? sliceEnd : earliest);
    }

    private static void makeReady(Address task) {
        task.storeWord(WORD, Address.zero());
        task.storeInt(TICKET, ++tickets);
    }

    @Inline
    private static boolean isReady(Address task) {
        return task.loadWord(WORD).isZero();
    }

    @Inline
    private static Address taskOf(Address context) {
        return context.plus(ThreadContext.BYTES);
    }

    @Inline
    private static Address contextOf(Address task) {
        return task.minus(ThreadContext.BYTES);
    }

    @CodeOf("switchTo")
    private static native Address switcher();

    private static Address switchTo(Address registers, Address task) {
        running.storeWord(REGISTERS, registers);
        running = task;
        Cpu.CHOSEN.install(contextOf(task));
        if (task.loadWord(REGISTERS).isZero()) {
            Registers.callOnStack(PlatformOnBoardPatch.threadEntry(), Stacks.top(contextOf(task)));
        } else {
            Registers.resume(task.loadWord(REGISTERS));
        }
        return task;
    }
}
