package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/**
 * Turns memory from data into code and back. On Linux no page is ever both. A range is an offset from the start of a
 * mapping.
 */
@Uninterruptible
final class CodeMemory {
    private static final int PROT_READ_EXECUTE = 5;

    /** Linux flushes the caches of these two CPUs by a system call. */
    private static final int ARM_CACHE_FLUSH = 0xf0002;

    private static final int MIPS_CACHE_FLUSH = 4147;
    private static final int BOTH_CACHES = 3;
    private static final boolean IS_ARM = Build.ARCHITECTURE.equals("arm");
    private static final boolean IS_MIPS = Build.ARCHITECTURE.equals("mips");

    /** No CPU's cache has shorter lines. */
    private static final int LINE_BYTES = 16;

    private static final int PAGE = Build.IN_FIRMWARE ? LINE_BYTES : Platform.LARGEST_PAGE;

    private CodeMemory() {}

    /** Up to where the protection may change. */
    static int rounded(int bytes) {
        return bytes + PAGE - 1 & -PAGE;
    }

    /** Tells whether the system allows it. */
    static boolean allowWrites(Address start, int offset, int bytes) {
        return protect(start, offset, bytes, Linux.PROT_READ_WRITE);
    }

    static boolean allowRuns(Address start, int offset, int bytes) {
        if (!protect(start, offset, bytes, PROT_READ_EXECUTE)) {
            return false;
        }
        Address code = start.plus(offset);
        if (!Build.IN_FIRMWARE && IS_ARM) {
            Linux.call(ARM_CACHE_FLUSH, code, code.plus(bytes), Address.zero());
        } else if (!Build.IN_FIRMWARE && IS_MIPS) {
            Linux.call(MIPS_CACHE_FLUSH, code, Address.of(bytes), Address.of(BOTH_CACHES));
        } else if (!Build.IS_X86) {
            for (int line = 0; line < bytes; line += LINE_BYTES) {
                synchronizeLine(code.plus(line));
            }
        }
        return true;
    }

    private static boolean protect(Address start, int offset, int bytes, int protection) {
        int first = offset & -PAGE;
        Address length = Address.of(rounded(offset + bytes) - first);
        return Build.IN_FIRMWARE
                || !Linux.failed(Linux.call(Linux.MPROTECT, start.plus(first), length, Address.of(protection)));
    }

    @Extern(value = "cortado_sync_code", leaf = true)
    private static native void synchronizeLine(Address address);
}
