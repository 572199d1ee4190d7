package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Cold;
import cortado.annotation.Uninterruptible;

/** Finds the method for a virtual call, in an open program, whose receiver's class has no slot for it. */
final class Dispatch {
    private Dispatch() {}

    /**
     * What compiled code calls.
     *
     * @param image that of the module that calls; zero in the base
     * @param key stands for the method's name and descriptor, and its package if no other can see it
     */
    @Uninterruptible
    static Address find(Address image, Class<?> type, int key) {
        Address code = Parts.modules() ? ModuleMethods.find(image, type, key) : Address.zero();
        return code.isZero() ? failure() : code;
    }

    @CodeOf("fail")
    private static native Address failure();

    /** Stands in for the method, whatever other arguments that has. */
    @Cold
    private static void fail(Object receiver) {
        String name = receiver.getClass().getName();
        throw new AbstractMethodError(
                Texts.join("the module that makes ", name, " lacks the method", Classes.advice(name)));
    }
}
