package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Classes;
import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Walks a stack trace. */
@Patch
final class StackWalkerPatch {
    @Alias boolean retainClassRef;

    @Replace
    public <T> T walk(Function<? super Stream<StackFrame>, ? extends T> function) {
        return function.apply(Arrays.stream(frames()));
    }

    @Replace
    public void forEach(Consumer<? super StackFrame> action) {
        for (StackFrame frame : frames()) {
            action.accept(frame);
        }
    }

    @Replace
    public Class<?> getCallerClass() {
        StackFrame[] frames = frames();
        if (frames.length < 2) {
            throw new IllegalCallerException("no caller");
        }
        return frames[1].getDeclaringClass();
    }

    /** From the caller of the walker on, without the frames of reflection. */
    private StackFrame[] frames() {
        StackTraceElement[] trace = new Throwable().getStackTrace();
        StackFrame[] frames = new StackFrame[trace.length];
        int count = 0;
        for (StackTraceElement element : trace) {
            String name = element.getClassName();
            if (!name.equals("java.lang.StackWalker") && !name.startsWith("java.lang.reflect.")) {
                frames[count++] = new Frame(element, retainClassRef);
            }
        }
        return Arrays.copyOf(frames, count);
    }

    private record Frame(StackTraceElement toStackTraceElement, boolean hasClass) implements StackFrame {
        @Override
        public Class<?> getDeclaringClass() {
            if (!hasClass) {
                throw new UnsupportedOperationException("No access to RETAIN_CLASS_REFERENCE");
            }
            Class<?> type = Classes.ofFrame(getClassName());
            if (type == null) {
                throw new LinkageError("the program was built without " + getClassName() + Classes.advice(getClassName()));
            }
            return type;
        }

        @Override
        public String getClassName() {
            return toStackTraceElement.getClassName();
        }

        @Override
        public String getMethodName() {
            return toStackTraceElement.getMethodName();
        }

        @Override
        public String getFileName() {
            return toStackTraceElement.getFileName();
        }

        @Override
        public int getLineNumber() {
            return toStackTraceElement.getLineNumber();
        }

        @Override
        public int getByteCodeIndex() {
            return -1;
        }

        @Override
        public boolean isNativeMethod() {
            return false;
        }

        @Override
        public String toString() {
            return toStackTraceElement.toString();
        }
    }
}
