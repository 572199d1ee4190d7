package jdk.internal.misc;

import cortado.runtime.Build;

/** The facts about the target that the JDK's {@code Unsafe} works from. */
final class UnsafeConstants {
    static final int ADDRESS_SIZE0 = Build.WORD_BYTES;
    static final boolean BIG_ENDIAN = Build.BIG_ENDIAN;

    /** Some CPUs fault on an unaligned access, and the library is the same for all. */
    static final boolean UNALIGNED_ACCESS = false;

    private UnsafeConstants() {}
}
