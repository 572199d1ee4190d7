package java.lang;

/** The text of {@link Throwable#printStackTrace}, made without the collections that the JDK's needs. */
final class TraceText {
    private final StringBuilder text = new StringBuilder();
    private Shown shown;

    private static final class Shown {
        final Throwable exception;
        final Shown earlier;

        Shown(Throwable exception, Shown earlier) {
            this.exception = exception;
            this.earlier = earlier;
        }
    }

    private TraceText() {}

    static String of(Throwable exception) {
        TraceText trace = new TraceText();
        trace.add(exception, "", "", new StackTraceElement[0]);
        return trace.text.toString();
    }

    private void add(Throwable exception, String indent, String caption, StackTraceElement[] outer) {
        text.append(indent).append(caption);
        for (Shown seen = shown; seen != null; seen = seen.earlier) {
            if (seen.exception == exception) {
                text.append("[CIRCULAR REFERENCE: ").append(exception.toString()).append("]\n");
                return;
            }
        }
        shown = new Shown(exception, shown);
        text.append(exception.toString()).append("\n");

        StackTraceElement[] frames = ((ThrowablePatch) (Object) exception).getOurStackTrace();
        int own = frames.length;
        for (int other = outer.length; own > 0 && other > 0 && frames[own - 1].equals(outer[--other]); ) {
            own--;
        }
        for (int i = 0; i < own; i++) {
            text.append(indent).append("\tat ").append(frames[i].toString()).append("\n");
        }
        if (own < frames.length) {
            text.append(indent).append("\t... ").append(frames.length - own).append(" more\n");
        }
        for (Throwable suppressed : exception.getSuppressed()) {
            add(suppressed, indent + "\t", "Suppressed: ", frames);
        }
        Throwable cause = exception.getCause();
        if (cause != null) {
            add(cause, indent, "Caused by: ", frames);
        }
    }
}
