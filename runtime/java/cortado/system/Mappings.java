package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.Address;
import cortado.runtime.Linux;
import cortado.runtime.Platform;
import java.io.IOException;
import jdk.internal.ref.CleanerFactory;

/** Files that are mapped into memory. */
public final class Mappings {
    /** A multiple of every page size. */
    public static final int ALIGNMENT = 64 << 10;

    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE = 2;
    private static final int MS_SYNC = 4;
    private static final int MADV_WILLNEED = 3;
    private static final int MADV_DONTNEED = 4;
    private static final int PAGES_AT_ONCE = 1024;

    /** On a 32-bit CPU the offset counts units of 4 KB, whatever the page size is. */
    private static final int OFFSET_SHIFT = WORD_BYTES == 8 ? 0 : 12;

    private Mappings() {}

    /** Gives the address. Like the JDK's, it throws {@code OutOfMemoryError} if there is no room. */
    public static long map(int descriptor, long position, long length, boolean writable, boolean shared)
            throws IOException {
        Address offset = of(position >>> OFFSET_SHIFT);
        if (offset.toLong() << OFFSET_SHIFT != position) {
            Errno.check(-Errno.EOVERFLOW);
        }
        Address memory = tryMap(descriptor, offset, length, writable, shared);
        // Mappings of buffers that have died are only released when someone asks.
        if (memory.is(of(-Errno.ENOMEM)) && CleanerFactory.cleanDead()) {
            memory = tryMap(descriptor, offset, length, writable, shared);
        }
        if (memory.is(of(-Errno.ENOMEM))) {
            throw new OutOfMemoryError("Map failed");
        }
        return Linux.failed(memory) ? Errno.check(Errno.translate(memory.toInt())) : memory.toLong();
    }

    public static int flush(long address, long length) {
        return Kernel.call(SystemCall.MSYNC, of(address), of(length), of(MS_SYNC));
    }

    public static int advise(long address, long length, boolean needed) {
        return Kernel.call(SystemCall.MADVISE, of(address), of(length), of(needed ? MADV_WILLNEED : MADV_DONTNEED));
    }

    public static boolean isResident(long address, long pages) {
        Address flags = Address.onStack(PAGES_AT_ONCE);
        int pageSize = Platform.pageSize();
        for (long done = 0; done < pages; done += PAGES_AT_ONCE) {
            int count = (int) Math.min(pages - done, PAGES_AT_ONCE);
            if (Kernel.call(SystemCall.MINCORE, of(address + done * pageSize), of(count * pageSize), flags) < 0) {
                return false;
            }
            for (int page = 0; page < count; page++) {
                if ((flags.loadByte(page) & 1) == 0) {
                    return false;
                }
            }
        }
        return true;
    }

    private static Address tryMap(int descriptor, Address offset, long length, boolean writable, boolean shared) {
        return Linux.block(SystemCall.MMAP, zero(), of(length), of(writable ? PROT_READ | PROT_WRITE : PROT_READ),
                of(shared ? MAP_SHARED : MAP_PRIVATE), of(descriptor), offset);
    }
}
