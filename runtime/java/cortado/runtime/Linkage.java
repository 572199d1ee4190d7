package cortado.runtime;

import cortado.annotation.Cold;

/** What the application calls in place of an instruction that cannot be linked (JVMS 5.4). */
final class Linkage {
    private Linkage() {}

    @Cold
    static void missingClass(String internalName) {
        NoClassDefFoundError error = new NoClassDefFoundError(internalName);
        String element = internalName.endsWith(";")
                ? internalName.substring(internalName.indexOf('L') + 1, internalName.length() - 1)
                : internalName;
        error.initCause(new ClassNotFoundException(element.replace('/', '.')));
        throw error;
    }

    /** Stands for a part of Java that Cortado lacks. */
    @Cold
    static void unsupported(String message) {
        throw new UnsatisfiedLinkError(message);
    }

    @Cold
    static void circularClass(String message) {
        throw new ClassCircularityError(message);
    }

    @Cold
    static void missingField(String message) {
        throw new NoSuchFieldError(message);
    }

    @Cold
    static void missingMethod(String message) {
        throw new NoSuchMethodError(message);
    }

    @Cold
    static void illegalAccess(String message) {
        throw new IllegalAccessError(message);
    }

    @Cold
    static void incompatibleChange(String message) {
        throw new IncompatibleClassChangeError(message);
    }

    /** Precedes a call whose receiver, unlike those that javac's code has, may not implement the interface. */
    static void checkInterface(Object receiver, boolean implementsIt, String name) {
        if (receiver != null && !implementsIt) {
            incompatibleChange("Class " + receiver.getClass().getName()
                    + " does not implement the requested interface " + name);
        }
    }

    @Cold
    static void abstractClass(String message) {
        throw new InstantiationError(message);
    }

    @Cold
    static void abstractMethod(String message) {
        throw new AbstractMethodError(message);
    }
}
