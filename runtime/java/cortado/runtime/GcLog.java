package cortado.runtime;

import cortado.annotation.Uninterruptible;

/** Writes a line to standard error for each pause, in firmware or if the variable {@code CORTADO_GC_LOG} is set. */
final class GcLog {
    private static final byte[] LINE = new byte[128];

    private static boolean isAskedFor;
    private static int length;

    private GcLog() {}

    static void initialize() {
        isAskedFor = !Build.IN_FIRMWARE && System.getenv("CORTADO_GC_LOG") != null;
    }

    /** Notes a pause that ends now. The token, or the incremental collector's lock, keeps the line to one thread. */
    @Uninterruptible
    static void record(String kind, long bytesBefore, long began) {
        if (!Build.IN_FIRMWARE && !isAskedFor) {
            return;
        }
        long nanos = Platform.steadyTime() - began;
        Incremental.lock();
        length = 0;
        append("gc ");
        append(kind);
        append(" ");
        append(bytesBefore >> 10);
        append(" KB -> ");
        append(Heap.used() >> 10);
        append(" KB in ");
        append(nanos / 1000);
        append(" us\n");
        Platform.writeError(LINE, length);
        Incremental.unlock();
    }

    @Uninterruptible
    private static void append(String ascii) {
        for (byte unit : ((StringPatch) (Object) ascii).value) {
            LINE[length++] = unit;
        }
    }

    @Uninterruptible
    private static void append(long number) {
        if (number >= 10) {
            append(number / 10);
        }
        LINE[length++] = (byte) ('0' + number % 10);
    }
}
