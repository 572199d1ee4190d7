package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.runtime.StackTraces;
import java.io.PrintStream;
import java.io.PrintWriter;

@Patch
final class ThrowablePatch {
    @Alias static StackTraceElement[] UNASSIGNED_STACK;
    @Alias Object backtrace;
    @Alias StackTraceElement[] stackTrace;

    @Replace
    synchronized StackTraceElement[] getOurStackTrace() {
        if (backtrace != null && (stackTrace == UNASSIGNED_STACK || stackTrace == null)) {
            stackTrace = StackTraces.decode((int[]) backtrace, getClass());
        }
        return stackTrace == null ? UNASSIGNED_STACK : stackTrace;
    }

    /** It takes no lock, because the error for a thread that can hold no more monitors comes through here. */
    @Replace
    public Throwable fillInStackTrace() {
        if (stackTrace != null || backtrace != null) {
            backtrace = StackTraces.capture();
            stackTrace = UNASSIGNED_STACK;
        }
        return (Throwable) (Object) this;
    }

    /** Through {@code Objects}, the message of {@code initCause} would keep the {@code toString} of every class. */
    @Redirect("java.util.Objects.toString")
    private static String describe(Object cause, String ifNull) {
        return cause == null ? ifNull : ((Throwable) cause).toString();
    }

    @Replace
    public void printStackTrace(PrintStream stream) {
        stream.print(TraceText.of((Throwable) (Object) this));
    }

    @Replace
    public void printStackTrace(PrintWriter writer) {
        // A writer may flush itself on println, and never does on print.
        String text = TraceText.of((Throwable) (Object) this);
        writer.println(text.substring(0, text.length() - 1));
    }
}
