package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Signals;
import cortado.system.Directory;
import cortado.system.ProcessStatus;
import cortado.system.Processes;
import cortado.system.Table;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

@Patch(replacesInitializer = true)
final class ProcessHandleImplPatch {
    private static final int REAPER_STACK_BYTES = 128 << 10;
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MOST_PAUSES = 512;

    @Replace private static final ProcessHandleImpl current = ProcessHandleImpl.getInternal(Processes.current());

    static void startReaper(Runnable waiting) {
        ThreadGroup system = Thread.currentThread().getThreadGroup();
        while (system.getParent() != null) {
            system = system.getParent();
        }
        Thread reaper = new Thread(system, waiting, "process reaper", REAPER_STACK_BYTES, false);
        reaper.setDaemon(true);
        reaper.start();
    }

    /** Serves {@code onExit}. {@link ProcessImplPatch} reaps its own children. */
    @Replace
    static CompletableFuture<Integer> completion(long process, boolean reaps) {
        CompletableFuture<Integer> exit = new CompletableFuture<>();
        long startMillis = isAlive0(process);
        startReaper(() -> {
            int status = Processes.awaitExit((int) process, reaps);
            // Only a child can be waited for, and even that seems alive until it is reaped, a moment later.
            for (int pauses = 1; startMillis >= 0 && isAlive0(process) == startMillis; ) {
                if (status >= 0 && pauses == MOST_PAUSES) {
                    break;
                }
                LockSupport.parkNanos(pauses * PAUSE_NANOS);
                pauses = Math.min(2 * pauses, MOST_PAUSES);
            }
            exit.complete(Math.max(status, 0));
        });
        return exit;
    }

    /** The time at which it started, which tells it from a later process with its number; or -1. */
    @Replace
    private static long isAlive0(long process) {
        return new ProcessStatus(process).startMillis;
    }

    @Replace
    private static long parent0(long process, long startMillis) {
        ProcessStatus status = new ProcessStatus(process);
        return startMillis == 0 || startMillis == status.startMillis ? status.parent : -1;
    }

    @Replace
    private static boolean destroy0(long process, long startMillis, boolean forcibly) {
        return (startMillis == 0 || startMillis == isAlive0(process))
                && Processes.signal((int) process, forcibly ? Signals.KILL : Signals.TERMINATE) == 0;
    }

    /** Lists the children of a process, or for 0 all processes. The count may be more than there is room for. */
    @Replace
    private static int getProcessPids0(long parent, long[] processes, long[] parents, long[] startTimes) {
        String[] entries = Directory.list("/proc");
        if (entries == null) {
            throw new RuntimeException("Unable to open /proc");
        }
        int count = 0;
        for (String entry : entries) {
            long process = Table.number(entry);
            ProcessStatus status = process > 0 ? new ProcessStatus(process) : null;
            if (status == null || status.parent < 0 || parent != 0 && status.parent != parent) {
                continue;
            }
            if (count < processes.length) {
                processes[count] = process;
                startTimes[count] = status.startMillis;
                if (parents != null) {
                    parents[count] = status.parent;
                }
            }
            count++;
        }
        return count;
    }
}
