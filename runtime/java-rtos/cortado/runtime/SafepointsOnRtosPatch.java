package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/**
 * Whoever is waited for runs at the waiter's priority, so that no task between the two can hold both up. The token is a
 * lock of the RTOS, which sees to that, and a stopper lends its priority to the threads that it is stopping.
 */
@Patch
@Uninterruptible
final class SafepointsOnRtosPatch {
    private SafepointsOnRtosPatch() {}

    @Replace
    static void takeToken(Address registers) {
        Safepoints.block(registers);
        RtosPort.lock(RtosPort.WORLD_LOCK);
        ThreadContext.store(ThreadContext.BLOCKED, Address.zero());
        Watermarks.resume();
    }

    @Replace
    static void takeTokenFromOutside() {
        RtosPort.lock(RtosPort.WORLD_LOCK);
    }

    @Replace
    static void releaseToken() {
        RtosPort.unlock(RtosPort.WORLD_LOCK);
    }

    @Replace
    private static void awaitArrival(Address arrived) {
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            if (isOther(context) && ThreadContext.get(context, ThreadContext.BLOCKED).isZero()) {
                Loans.lend(context);
            }
        }
        Platform.await(arrived, 0, Safepoints.RETRY_NANOS);
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            if (isOther(context) && RtosTasks.isInDebt(context)) {
                Loans.repay(context);
            }
        }
    }

    /** The stopper holds the token. */
    @Replace
    private static void awaitResumption(Address stopping) {
        takeTokenFromOutside();
        releaseToken();
    }

    private static boolean isOther(Address context) {
        return !context.is(ThreadContext.load(ThreadContext.SELF));
    }
}
