package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.runtime.StackTraces;
import cortado.runtime.Texts;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;

@Patch
final class ThrowablePatch {
    @Alias static StackTraceElement[] UNASSIGNED_STACK;
    @Alias static List<Throwable> SUPPRESSED_SENTINEL;
    @Alias Object backtrace;
    @Alias StackTraceElement[] stackTrace;
    @Alias List<Throwable> suppressedExceptions;

    @Alias
    public native ThrowablePatch getCause();

    @Alias
    public native ThrowablePatch[] getSuppressed();

    @Alias
    public native String getLocalizedMessage();

    /** It is a constant in a program that suppresses nothing. */
    boolean hasSuppressed() {
        return suppressedExceptions != SUPPRESSED_SENTINEL;
    }

    boolean hasUndecodedCalls() {
        return backtrace != null && (stackTrace == UNASSIGNED_STACK || stackTrace == null);
    }

    @Replace
    @Override
    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : Texts.join(getClass().getName(), ": ", message);
    }

    @Replace
    synchronized StackTraceElement[] getOurStackTrace() {
        if (StackTraces.haveNames() && hasUndecodedCalls()) {
            stackTrace = StackTraces.decode((int[]) backtrace, getClass());
        }
        return stackTrace == null ? UNASSIGNED_STACK : stackTrace;
    }

    /** It takes no lock, because the error for a thread that can hold no more monitors comes through here. */
    @Replace
    public ThrowablePatch fillInStackTrace() {
        if (stackTrace != null || backtrace != null) {
            backtrace = StackTraces.capture();
            stackTrace = UNASSIGNED_STACK;
        }
        return this;
    }

    /** Through {@code Objects}, the message of {@code initCause} would keep the {@code toString} of every class. */
    @Redirect("java.util.Objects.toString")
    private static String describe(Object cause, String ifNull) {
        return cause == null ? ifNull : ((Throwable) cause).toString();
    }

    @Replace
    public void printStackTrace(PrintStream stream) {
        synchronized (stream) {
            new TracePrinter(stream, null).print(this, "", "", UNASSIGNED_STACK);
        }
    }

    @Replace
    public void printStackTrace(PrintWriter writer) {
        synchronized (writer) {
            new TracePrinter(null, writer).print(this, "", "", UNASSIGNED_STACK);
        }
    }
}
