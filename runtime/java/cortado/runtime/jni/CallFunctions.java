package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import cortado.runtime.Classes;

/**
 * JNI's calls of methods and constructors. A static method ignores its receiver, and every result that fits an
 * {@code int} is returned as one, so these share functions.
 */
final class CallFunctions {
    private CallFunctions() {}

    @JniFunction(28)
    static Object newObject(Class<?> type, Member constructor, Arguments arguments) throws Throwable {
        Object instance = Classes.allocate(type);
        callObjectMethod(instance, constructor, arguments);
        return instance;
    }

    @JniFunction({34, 114})
    static Object callObjectMethod(Object receiver, Member method, Arguments arguments) throws Throwable {
        return method.call(receiver, arguments.readFor(method));
    }

    /** Also for {@code boolean}, {@code byte}, {@code char}, {@code short} and {@code void}. */
    @JniFunction({37, 40, 43, 46, 49, 61, 117, 120, 123, 126, 129, 141})
    static int callIntMethod(Object receiver, Member method, Arguments arguments) throws Throwable {
        return asInt(callObjectMethod(receiver, method, arguments));
    }

    @JniFunction({52, 132})
    static long callLongMethod(Object receiver, Member method, Arguments arguments) throws Throwable {
        return asLong(callObjectMethod(receiver, method, arguments));
    }

    @JniFunction(value = {55, 135}, bitsOn = "arm")
    static float callFloatMethod(Object receiver, Member method, Arguments arguments) throws Throwable {
        return (Float) callObjectMethod(receiver, method, arguments);
    }

    @JniFunction(value = {58, 138}, bitsOn = "arm")
    static double callDoubleMethod(Object receiver, Member method, Arguments arguments) throws Throwable {
        return (Double) callObjectMethod(receiver, method, arguments);
    }

    @JniFunction(64)
    static Object callNonvirtualObjectMethod(Object receiver, Class<?> type, Member method, Arguments arguments)
            throws Throwable {
        return method.callExactly(receiver, arguments.readFor(method));
    }

    @JniFunction({67, 70, 73, 76, 79, 91})
    static int callNonvirtualIntMethod(Object receiver, Class<?> type, Member method, Arguments arguments)
            throws Throwable {
        return asInt(callNonvirtualObjectMethod(receiver, type, method, arguments));
    }

    @JniFunction(82)
    static long callNonvirtualLongMethod(Object receiver, Class<?> type, Member method, Arguments arguments)
            throws Throwable {
        return asLong(callNonvirtualObjectMethod(receiver, type, method, arguments));
    }

    @JniFunction(value = 85, bitsOn = "arm")
    static float callNonvirtualFloatMethod(Object receiver, Class<?> type, Member method, Arguments arguments)
            throws Throwable {
        return (Float) callNonvirtualObjectMethod(receiver, type, method, arguments);
    }

    @JniFunction(value = 88, bitsOn = "arm")
    static double callNonvirtualDoubleMethod(Object receiver, Class<?> type, Member method, Arguments arguments)
            throws Throwable {
        return (Double) callNonvirtualObjectMethod(receiver, type, method, arguments);
    }

    private static int asInt(Object box) {
        return (int) asLong(box);
    }

    /** Libraries do call a method by the function for another integer type, or for none. */
    private static long asLong(Object box) {
        if (box instanceof Integer number) {
            return number;
        } else if (box instanceof Long number) {
            return number;
        } else if (box instanceof Boolean flag) {
            return flag ? 1 : 0;
        } else if (box instanceof Character unit) {
            return unit;
        } else if (box instanceof Short number) {
            return number;
        }
        return box instanceof Byte number ? number : 0;
    }
}
