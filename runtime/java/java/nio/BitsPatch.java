package java.nio;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.util.concurrent.atomic.AtomicLong;
import jdk.internal.misc.Unsafe;
import jdk.internal.ref.CleanerFactory;

/** Counts the memory of direct buffers, and collects when it has doubled, since only that frees it. */
@Patch(replacesInitializer = true)
final class BitsPatch {
    private static final long LEAST_THRESHOLD = 64 << 20;

    @Replace private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    @Replace private static final AtomicLong RESERVED_MEMORY = new AtomicLong();

    private static volatile long threshold = LEAST_THRESHOLD;

    @Replace
    static int pageSize() {
        return UNSAFE.pageSize();
    }

    @Replace
    static void reserveMemory(long size, long capacity) {
        if (RESERVED_MEMORY.addAndGet(size) > threshold) {
            System.gc();
            CleanerFactory.cleanDead();
            threshold = Math.max(2 * RESERVED_MEMORY.get(), LEAST_THRESHOLD);
        }
    }

    @Replace
    static void unreserveMemory(long size, long capacity) {
        RESERVED_MEMORY.addAndGet(-size);
    }
}
