package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** All other threads are always stopped, so stopping the world only keeps the program's handlers out. */
@Patch
@Uninterruptible
final class SafepointsOnBoardPatch {
    private static boolean wasUnmasked;

    private SafepointsOnBoardPatch() {}

    @Replace
    static void stopOthers() {
        wasUnmasked = Parts.interrupts() && Cpu.mask();
    }

    @Replace
    static void resumeOthers() {
        Cpu.restore(wasUnmasked);
    }

    @Replace
    private static Address pause(Address registers, Address unused) {
        if (Parts.threads()) {
            Safepoints.block(registers);
            Scheduler.preempt();
            Safepoints.unblock();
        }
        return unused;
    }
}
