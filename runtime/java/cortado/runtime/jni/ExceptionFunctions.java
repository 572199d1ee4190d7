package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import cortado.runtime.Address;
import cortado.runtime.Classes;
import cortado.runtime.Crossings;
import cortado.runtime.Platform;
import cortado.runtime.Threads;
import java.util.Objects;

/** JNI's functions for the pending exception. */
final class ExceptionFunctions {
    private ExceptionFunctions() {}

    @JniFunction(value = 13, failure = Jni.ERROR)
    static int throwObject(Throwable exception) {
        Crossings.hold(Objects.requireNonNull(exception));
        return Jni.OK;
    }

    @JniFunction(value = 14, failure = Jni.ERROR)
    static int throwNew(Class<?> type, Address message) throws Throwable {
        Object[] arguments = message.isZero() ? new Object[0] : new Object[] {ModifiedUtf8.decode(message)};
        Member constructor = Member.find(type, Member.CONSTRUCTOR, message.isZero() ? "()V" : "(Ljava/lang/String;)V", false);
        Throwable exception = (Throwable) Classes.allocate(type);
        // The constructor may call a native method, which would throw this one.
        Crossings.take();
        constructor.call(exception, arguments);
        return throwObject(exception);
    }

    @JniFunction(15)
    static Throwable exceptionOccurred() {
        return Threads.current().heldException;
    }

    @JniFunction(16)
    static void exceptionDescribe() {
        Throwable exception = Crossings.take();
        if (exception != null) {
            System.err.print("Exception in thread \"" + Thread.currentThread().getName() + "\" ");
            exception.printStackTrace();
        }
    }

    @JniFunction(17)
    static void exceptionClear() {
        Crossings.take();
    }

    @JniFunction(18)
    static void fatalError(Address message) {
        try {
            Crossings.take();
            new Error("FATAL ERROR in native method: " + ModifiedUtf8.decode(message)).printStackTrace();
        } finally {
            Platform.exit(Platform.FATAL_STATUS);
        }
    }

    @JniFunction(228)
    static boolean exceptionCheck() {
        return Threads.current().heldException != null;
    }
}
