package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import cortado.runtime.StackTraces;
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
        int[] calls = Build.LOADS_CLASSES ? StackTraces.capture() : null;
        StackTraceElement[] trace = Build.LOADS_CLASSES ? StackTraces.decode(calls, null) : new Throwable().getStackTrace();
        Class<?>[] loaded = Build.LOADS_CLASSES ? StackTraces.loadedClassesOf(calls) : null;
        StackFrame[] frames = new StackFrame[trace.length];
        int count = 0;
        for (int i = 0; i < trace.length; i++) {
            String name = trace[i].getClassName();
            if (!name.equals("java.lang.StackWalker") && !name.startsWith("java.lang.reflect.")) {
                frames[count++] = new Frame(trace[i], retainClassRef, Build.LOADS_CLASSES ? loaded[i] : null);
            }
        }
        return Arrays.copyOf(frames, count);
    }

    private static final class Frame implements StackFrame {
        private final StackTraceElement element;
        private final boolean hasClass;

        /** Null if the class is of the image, where its name is enough to find it. */
        private final Class<?> loaded;

        Frame(StackTraceElement element, boolean hasClass, Class<?> loaded) {
            this.element = element;
            this.hasClass = hasClass;
            this.loaded = loaded;
        }

        @Override
        public StackTraceElement toStackTraceElement() {
            return element;
        }

        @Override
        public Class<?> getDeclaringClass() {
            if (!hasClass) {
                throw new UnsupportedOperationException("No access to RETAIN_CLASS_REFERENCE");
            }
            Class<?> type = loaded != null ? loaded : Classes.ofFrame(getClassName());
            if (type == null) {
                throw new LinkageError("the program was built without " + getClassName() + Classes.advice(getClassName()));
            }
            return type;
        }

        @Override
        public String getClassName() {
            return element.getClassName();
        }

        @Override
        public String getMethodName() {
            return element.getMethodName();
        }

        @Override
        public String getFileName() {
            return element.getFileName();
        }

        @Override
        public int getLineNumber() {
            return element.getLineNumber();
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
            return element.toString();
        }
    }
}
