package cortado.runtime.jni;

import cortado.annotation.FunctionTable;
import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Crossings;
import cortado.runtime.NativeMemory;

/** The Java Native Interface: its table of functions, and the constants of {@code jni.h}. */
final class Jni {
    static final int OK = 0;
    static final int ERROR = -1;
    static final int DETACHED = -2;
    static final int BAD_VERSION = -3;
    static final int NO_MEMORY = -4;
    static final int EXISTS = -5;

    /** From Java 9 on, a version's upper half is the release that last changed the interface. */
    static final int VERSION = (Build.JAVA_RELEASE >= 24 ? 24 : Build.JAVA_RELEASE >= 21 ? 21 : 10) << 16;

    private Jni() {}

    @Inline
    @Uninterruptible
    static Address environment() {
        return Crossings.environment(functions());
    }

    @Uninterruptible
    static boolean supports(int version) {
        return switch (version) {
            case 0x10001, 0x10002, 0x10004, 0x10006, 0x10008, 9 << 16, 10 << 16 -> true;
            case 19 << 16, 20 << 16, 21 << 16, 24 << 16 -> version <= VERSION;
            default -> false;
        };
    }

    /** Memory for a copy that C will give back. */
    static Address allocate(long bytes) {
        Address memory = Address.of(bytes).toLong() == bytes ? NativeMemory.allocate(Address.of(bytes)) : Address.zero();
        if (memory.isZero()) {
            throw new OutOfMemoryError("no native memory for a copy");
        }
        return memory;
    }

    /** Sets a {@code jboolean} that C may not have asked for. */
    static void tell(Address flag, boolean value) {
        if (!flag.isZero()) {
            flag.storeByte(0, (byte) (value ? 1 : 0));
        }
    }

    @FunctionTable({ArrayFunctions.class, CallFunctions.class, ClassFunctions.class, ExceptionFunctions.class,
        FieldFunctions.class, ObjectFunctions.class, StringFunctions.class})
    @Needs("jni")
    @Inline
    @Uninterruptible
    static native Address functions();
}
