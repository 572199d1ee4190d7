package cortado.runtime;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Lends the priority of a task of an RTOS to the one that it waits for.
 *
 * <p>Nothing records who has lent what. A task repays all its loans at once, and whenever a priority changes, each
 * thread that wants a monitor is woken to lend its own again. That also passes a priority along a chain of owners.
 */
final class Loans {
    private Loans() {}

    /** For a thread that is queued for an object's monitor. Gives how long it may sleep before it asks again. */
    @NoStackCheck
    static long lendToOwner(Parker self, Object object) {
        Safepoints.takeToken();
        boolean isSettled = tryOwner(self, object);
        if (!isSettled) {
            // The owner is between the lock's flag and its own stack of monitors, and must be hurried on.
            Safepoints.stopOthers();
            isSettled = tryOwner(self, object);
            Safepoints.resumeOthers();
        }
        Safepoints.releaseToken();
        return isSettled ? Long.MAX_VALUE : Safepoints.RETRY_NANOS;
    }

    /** The caller holds the token, so that the task cannot end. */
    @Uninterruptible
    static void lend(Address context) {
        RtosPort.lock(RtosPort.BRIEF_LOCK);
        if (CValues.toBoolean(RtosPort.lendPriority(RtosTasks.of(context)))) {
            RtosTasks.setInDebt(context, true);
            ParkingLotInFirmwarePatch.wakeContenders();
        }
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
    }

    /** The caller holds the token, or is that task. */
    @Uninterruptible
    static void repay(Address context) {
        RtosPort.lock(RtosPort.BRIEF_LOCK);
        if (RtosTasks.isInDebt(context)) {
            RtosTasks.setInDebt(context, false);
            ParkingLotInFirmwarePatch.wakeContenders();
            RtosPort.restorePriority(RtosTasks.of(context));
        }
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
    }

    /** While the thread is queued, the owner needs the brief lock to release the monitor, and repays as it does so. */
    @Uninterruptible
    private static boolean tryOwner(Parker self, Object object) {
        RtosPort.lock(RtosPort.BRIEF_LOCK);
        boolean isQueued = self.key != null;
        Address owner = isQueued ? Monitors.ownerOf(object) : Address.zero();
        if (!owner.isZero()) {
            lend(owner);
        }
        RtosPort.unlock(RtosPort.BRIEF_LOCK);
        return !isQueued || !owner.isZero();
    }
}
