package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import cortado.runtime.Address;
import cortado.runtime.Classes;
import cortado.runtime.Monitors;
import java.util.Objects;

/** JNI's functions for references, and for what every object has. */
final class ObjectFunctions {
    /** The most references that C may ask room for at once, as on the JVM. */
    private static final int MOST_CAPACITY = 1 << 16;

    // The values of a jobjectRefType.
    private static final int INVALID_REFERENCE = 0;
    private static final int LOCAL_REFERENCE = 1;
    private static final int GLOBAL_REFERENCE = 2;
    private static final int WEAK_REFERENCE = 3;

    private ObjectFunctions() {}

    @JniFunction(4)
    static int getVersion() {
        return Jni.VERSION;
    }

    @JniFunction(219)
    static int getJavaVm(Address result) {
        result.storeWord(0, Invocation.machine());
        return Jni.OK;
    }

    @JniFunction(value = 19, failure = Jni.NO_MEMORY)
    static int pushLocalFrame(int capacity) {
        int status = ensureLocalCapacity(capacity);
        if (status == Jni.OK) {
            Locals.reserve(1).push();
        }
        return status;
    }

    @JniFunction(20)
    static Object popLocalFrame(Object result) {
        Locals.current().pop();
        return result;
    }

    @JniFunction(value = 26, failure = Jni.NO_MEMORY)
    static int ensureLocalCapacity(int capacity) {
        if (capacity < 0 || capacity > MOST_CAPACITY) {
            return Jni.ERROR;
        }
        Locals.reserve(capacity);
        return Jni.OK;
    }

    @JniFunction(25)
    static Object newLocalRef(Object object) {
        return object;
    }

    @JniFunction(23)
    static void deleteLocalRef(Address handle) {
        Handles.delete(handle, Handles.LOCAL);
    }

    @JniFunction(21)
    static Address newGlobalRef(Object object) {
        return Handles.global(object);
    }

    @JniFunction(22)
    static void deleteGlobalRef(Address handle) {
        Handles.delete(handle, Handles.GLOBAL);
    }

    @JniFunction(226)
    static Address newWeakGlobalRef(Object object) {
        return Handles.weak(object);
    }

    @JniFunction(227)
    static void deleteWeakGlobalRef(Address handle) {
        Handles.delete(handle, Handles.WEAK);
    }

    @JniFunction(232)
    static int getObjectRefType(Address handle) {
        return switch (Handles.kindOf(handle)) {
            case Handles.WEAK -> WEAK_REFERENCE;
            case Handles.GLOBAL -> GLOBAL_REFERENCE;
            default -> handle.isZero() ? INVALID_REFERENCE : LOCAL_REFERENCE;
        };
    }

    @JniFunction(24)
    static boolean isSameObject(Object first, Object second) {
        return first == second;
    }

    @JniFunction(27)
    static Object allocObject(Class<?> type) throws InstantiationException {
        return Classes.allocate(type);
    }

    @JniFunction(31)
    static Class<?> getObjectClass(Object object) {
        return object.getClass();
    }

    @JniFunction(32)
    static boolean isInstanceOf(Object object, Class<?> type) {
        return object == null || type.isInstance(object);
    }

    @JniFunction(value = 217, failure = Jni.ERROR)
    static int monitorEnter(Object object) {
        Monitors.enter(Objects.requireNonNull(object));
        return Jni.OK;
    }

    @JniFunction(value = 218, failure = Jni.ERROR)
    static int monitorExit(Object object) {
        Monitors.exitChecked(Objects.requireNonNull(object));
        return Jni.OK;
    }

    @JniFunction(234)
    static boolean isVirtualThread(Object object) {
        return object instanceof Thread && ((ThreadPatch) object).isOfVirtualKind();
    }
}
