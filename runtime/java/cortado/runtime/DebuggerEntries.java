package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.AddressOf;
import cortado.annotation.Export;
import cortado.annotation.NeverInline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * The list through which gdb learns of the JIT's code (its manual's "JIT Compilation Interface"). The token guards it.
 *
 * <pre>
 * the descriptor   | version: int | action: int | the entry that it concerns | first entry |
 * an entry         | next | previous | its file | the file's size: long | its block of code | file |
 * </pre>
 */
public final class DebuggerEntries {
    private static final int ACTION = 4;
    private static final int RELEVANT = 8;
    private static final int FIRST = RELEVANT + WORD_BYTES;
    private static final int REGISTER = 1;
    private static final int UNREGISTER = 2;

    private static final int NEXT = 0;
    private static final int PREVIOUS = WORD_BYTES;
    private static final int FILE = 2 * WORD_BYTES;

    /** Only on i686 does C not align a long to 8. */
    private static final int SIZE = Build.IS_X86 ? 3 * WORD_BYTES : 16;

    private static final int BLOCK = 32;
    private static final int ENTRY_BYTES = 40;

    private DebuggerEntries() {}

    /** If there is no room, the code goes without a name. */
    @NoStackCheck
    public static void add(Address block, byte[] file, int length) {
        Address entry = NativeMemory.allocate(Address.of(ENTRY_BYTES + length));
        if (entry.isZero()) {
            return;
        }
        Memory.copyOut(file, 0, entry.plus(ENTRY_BYTES), length);
        entry.storeWord(FILE, entry.plus(ENTRY_BYTES));
        entry.storeInt(SIZE, Build.BIG_ENDIAN ? 0 : length);
        entry.storeInt(SIZE + 4, Build.BIG_ENDIAN ? length : 0);
        entry.storeWord(BLOCK, block);
        Safepoints.takeToken();
        link(entry, descriptor().loadWord(FIRST));
        link(Address.zero(), entry);
        tell(REGISTER, entry);
        Safepoints.releaseToken();
    }

    @Uninterruptible
    static void remove(Address block) {
        for (Address entry = descriptor().loadWord(FIRST), next; !entry.isZero(); entry = next) {
            next = entry.loadWord(NEXT);
            if (entry.loadWord(BLOCK).is(block)) {
                link(entry.loadWord(PREVIOUS), next);
                tell(UNREGISTER, entry);
                NativeMemory.free(entry);
            }
        }
    }

    @Uninterruptible
    private static void link(Address entry, Address next) {
        (entry.isZero() ? descriptor().plus(FIRST) : entry.plus(NEXT)).storeWord(0, next);
        if (!next.isZero()) {
            next.storeWord(PREVIOUS, entry);
        }
    }

    @Uninterruptible
    private static void tell(int action, Address entry) {
        descriptor().storeInt(ACTION, action);
        descriptor().storeWord(RELEVANT, entry);
        breakpoint();
    }

    @Export("__jit_debug_register_code")
    @NeverInline
    @Uninterruptible
    private static void breakpoint() {
        descriptor().loadVolatileInt(ACTION);
    }

    @AddressOf("__jit_debug_descriptor")
    private static native Address descriptor();
}
