package java.lang;

import cortado.runtime.Build;
import cortado.runtime.StackTraces;
import cortado.runtime.Texts;
import java.io.PrintStream;
import java.io.PrintWriter;

/** {@link Throwable#printStackTrace}, without the collections and builders that the JDK's needs. */
final class TracePrinter {
    /** One of the two is null. */
    private final PrintStream stream;

    private final PrintWriter writer;
    private Shown shown;

    private static final class Shown {
        final ThrowablePatch exception;
        final Shown earlier;

        Shown(ThrowablePatch exception, Shown earlier) {
            this.exception = exception;
            this.earlier = earlier;
        }
    }

    TracePrinter(PrintStream stream, PrintWriter writer) {
        this.stream = stream;
        this.writer = writer;
    }

    /** What the root of all thread groups does with an exception. */
    @SuppressWarnings("removal")
    static void reportUncaught(Thread thread, Throwable exception) {
        Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
        if (handler != null) {
            handler.uncaughtException(thread, exception);
        } else if (Build.JAVA_RELEASE >= 21 || !(exception instanceof ThreadDeath)) {
            System.err.print(Texts.join("Exception in thread \"", thread.getName(), "\" "));
            exception.printStackTrace(System.err);
        }
    }

    /** @param outer the frames of the exception that this one is the cause of, or is suppressed by */
    void print(ThrowablePatch exception, String indent, String caption, StackTraceElement[] outer) {
        String title = exception.toString();
        title = title == null ? "null" : title;
        for (Shown seen = shown; seen != null; seen = seen.earlier) {
            if (seen.exception == exception) {
                line(indent, caption, Texts.join("[CIRCULAR REFERENCE: ", title, "]"));
                return;
            }
        }
        shown = new Shown(exception, shown);
        line(indent, caption, title);

        StackTraceElement[] frames = exception.getOurStackTrace();
        printFrames(frames, indent, outer);
        if (!StackTraces.haveNames() && exception.hasUndecodedCalls()) {
            for (int call : (int[]) exception.backtrace) {
                line(indent, "\tat ", StackTraces.addressOf(call));
            }
        }
        if (exception.hasSuppressed()) {
            for (ThrowablePatch suppressed : exception.getSuppressed()) {
                print(suppressed, indent.concat("\t"), "Suppressed: ", frames);
            }
        }
        ThrowablePatch cause = exception.getCause();
        if (cause != null) {
            print(cause, indent, "Caused by: ", frames);
        }
    }

    private void printFrames(StackTraceElement[] frames, String indent, StackTraceElement[] outer) {
        int own = frames.length;
        for (int other = outer.length; own > 0 && other > 0 && frames[own - 1].equals(outer[--other]); ) {
            own--;
        }
        for (int i = 0; i < own; i++) {
            line(indent, "\tat ", frames[i].toString());
        }
        if (own < frames.length) {
            line(indent, "\t... ", Texts.decimal(frames.length - own).concat(" more"));
        }
    }

    private void line(String indent, String caption, String text) {
        String line = Texts.join(indent, caption, text);
        if (stream != null) {
            stream.println(line);
        } else {
            writer.println(line);
        }
    }
}
