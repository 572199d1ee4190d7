package cortado.system;

import java.util.Arrays;

/** What proc(5) tells of a process. */
public final class ProcessStatus {
    /** Times in /proc count hundredths of a second on all our CPUs. */
    private static final long MILLIS_PER_TICK = 10;

    /** It shifts when the clock is set, so it is read only once. */
    private static long bootMillis;

    /** Each is -1 if there is no such process. */
    public long parent = -1;

    public long startMillis = -1;
    public long processorNanos = -1;

    public ProcessStatus(long process) {
        byte[] text = WholeFile.read(path(process, "stat"));
        if (text == null) {
            return;
        }
        // The fields follow the program's name, which is in parentheses and may have any character.
        int start = text.length;
        while (start > 0 && text[start - 1] != ')') {
            start--;
        }
        Table fields = new Table(Arrays.copyOfRange(text, start, text.length), Table.BLANKS);
        if (fields.nextLine()) {
            parent = fields.numberAfter(1);
            processorNanos = (fields.numberAfter(9) + fields.numberAfter(0)) * MILLIS_PER_TICK * 1_000_000;
            startMillis = bootMillis() + fields.numberAfter(6) * MILLIS_PER_TICK;
        }
    }

    public static String path(long process, String entry) {
        return "/proc/" + process + "/" + entry;
    }

    private static synchronized long bootMillis() {
        if (bootMillis == 0) {
            for (Table table = new Table("/proc/stat", Table.BLANKS); table.nextLine(); ) {
                bootMillis = table.next().equals("btime") ? table.numberAfter(0) * 1000 : bootMillis;
            }
        }
        return bootMillis;
    }
}
