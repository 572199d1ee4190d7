package cortado.runtime;

import cortado.annotation.Uninterruptible;

/** Writes a line to standard error for each pause, if the environment variable {@code CORTADO_GC_LOG} is set. */
final class GcLog {
    private static final byte[] LINE = new byte[128];

    private static boolean enabled;
    private static int length;

    private GcLog() {}

    static void initialize() {
        enabled = System.getenv("CORTADO_GC_LOG") != null;
    }

    /** The caller holds the token, and so has the line to itself. */
    @Uninterruptible
    static void record(int effort, long bytesBefore, long bytesAfter, long nanos) {
        if (!enabled) {
            return;
        }
        length = 0;
        append(effort == Collector.ROUTINE ? "gc young " : "gc whole ");
        append(bytesBefore >> 10);
        append(" KB -> ");
        append(bytesAfter >> 10);
        append(" KB in ");
        append(nanos / 1000);
        append(" us\n");
        Platform.writeError(LINE, length);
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
