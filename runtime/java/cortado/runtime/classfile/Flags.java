package cortado.runtime.classfile;

/** The flags of classes, fields and methods (JVMS 4.1, 4.5, 4.6). Some bits mean different things for each. */
public final class Flags {
    public static final int PUBLIC = 0x0001;
    public static final int PRIVATE = 0x0002;
    public static final int PROTECTED = 0x0004;
    public static final int STATIC = 0x0008;
    public static final int FINAL = 0x0010;
    public static final int SUPER = 0x0020;
    public static final int SYNCHRONIZED = 0x0020;
    public static final int VOLATILE = 0x0040;
    public static final int BRIDGE = 0x0040;
    public static final int TRANSIENT = 0x0080;
    public static final int VARARGS = 0x0080;
    public static final int NATIVE = 0x0100;
    public static final int INTERFACE = 0x0200;
    public static final int ABSTRACT = 0x0400;
    public static final int STRICT = 0x0800;
    public static final int SYNTHETIC = 0x1000;
    public static final int ANNOTATION = 0x2000;
    public static final int ENUM = 0x4000;
    public static final int MODULE = 0x8000;

    private Flags() {}

    static boolean suitClass(int flags, int major) {
        int banned = major >= Versions.JAVA_9 ? MODULE : 0;
        if ((flags & INTERFACE) == 0) {
            banned |= (major >= Versions.JAVA_5 ? ANNOTATION : 0) | ((flags & ABSTRACT) != 0 ? FINAL : 0);
            return has(flags, 0, banned);
        }
        banned |= FINAL | (major >= Versions.JAVA_5 ? SUPER | ENUM : 0);
        return has(flags, major >= Versions.JAVA_6 ? ABSTRACT : 0, banned);
    }

    static boolean suitField(int flags, boolean inInterface, int major) {
        int banned = TRANSIENT | (major >= Versions.JAVA_5 ? ENUM : 0);
        return hasOneVisibility(flags)
                && !has(flags, FINAL | VOLATILE, 0)
                && (!inInterface || has(flags, PUBLIC | STATIC | FINAL, banned));
    }

    static boolean suitMethod(int flags, String name, boolean inInterface, int major) {
        if (name.equals(Descriptors.INITIALIZER)) {
            return flags == STATIC;
        }
        boolean isModern = major >= Versions.JAVA_5;
        int banned = 0;
        if ((flags & ABSTRACT) != 0) {
            banned = PRIVATE | STATIC | FINAL | NATIVE;
            if (isModern) {
                banned |= major < Versions.JAVA_17 ? SYNCHRONIZED | STRICT : SYNCHRONIZED;
            }
        }
        if (name.equals(Descriptors.CONSTRUCTOR)) {
            banned = STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | (isModern ? BRIDGE : 0);
            return !inInterface && hasOneVisibility(flags) && has(flags, 0, banned);
        }
        if (!inInterface) {
            return hasOneVisibility(flags) && has(flags, 0, banned);
        }
        if (major < Versions.JAVA_8) {
            return has(flags, PUBLIC | ABSTRACT, isModern ? banned | PROTECTED : banned);
        }
        banned |= PROTECTED | FINAL | SYNCHRONIZED | NATIVE;
        return (flags & (PUBLIC | PRIVATE)) != 0 && hasOneVisibility(flags) && has(flags, 0, banned);
    }

    private static boolean has(int flags, int needed, int banned) {
        return (flags & (needed | banned)) == needed;
    }

    private static boolean hasOneVisibility(int flags) {
        int visibility = flags & (PUBLIC | PRIVATE | PROTECTED);
        return (visibility & visibility - 1) == 0;
    }
}
