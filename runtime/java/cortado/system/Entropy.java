package cortado.system;

import static cortado.runtime.Address.of;

import cortado.runtime.Address;
import cortado.runtime.Memory;

/** The kernel's random bytes. */
public final class Entropy {
    private static final int CHUNK_BYTES = 256;
    private static final int GRND_NONBLOCK = 1;

    private Entropy() {}

    /** These are good for keys. Just after booting, that may mean a wait. */
    public static void fill(byte[] bytes) {
        Address chunk = Address.onStack(CHUNK_BYTES);
        for (int done = 0, count; done < bytes.length; done += count) {
            count = take(chunk, Math.min(bytes.length - done, CHUNK_BYTES), 0);
            Memory.copyIn(chunk, bytes, done, count);
        }
    }

    /** For names and identifiers. It never waits. */
    public static long nextLong() {
        Address value = Address.onStack(8);
        for (int done = 0; done < Long.BYTES; ) {
            done += take(value.plus(done), Long.BYTES - done, GRND_NONBLOCK);
        }
        return value.loadLong(0);
    }

    /** Stores at least one byte, and gives the count. */
    private static int take(Address to, int most, int flags) {
        int count = Kernel.call(SystemCall.GETRANDOM, to, of(most), of(flags));
        int device = count > 0 ? -1 : Descriptors.open("/dev/urandom", Descriptors.O_RDONLY);
        if (device >= 0) {
            count = Kernel.call(SystemCall.READ, of(device), to, of(most));
            Descriptors.close(device);
        }
        if (count <= 0) {
            throw new InternalError("the system has neither getrandom nor a readable /dev/urandom");
        }
        return count;
    }
}
