package sun.nio.fs;

import static cortado.runtime.Address.of;

import cortado.annotation.Redirect;
import cortado.runtime.Address;
import cortado.runtime.NativeMemory;
import cortado.system.Errno;
import cortado.system.Kernel;
import java.util.concurrent.ExecutionException;

/** The members of the class that copies files: {@code UnixCopyFile}, and from Java 21 on the file system. */
final class FileCopying {
    private static final int CHUNK_BYTES = 63 << 10;

    private FileCopying() {}

    /** The JDK starts a thread for a copy that can be interrupted. {@link #copyContents} watches the caller's instead. */
    @Redirect("sun.nio.fs.Cancellable.runInterruptibly")
    private static void runHere(Cancellable task) throws ExecutionException {
        try {
            task.implRun();
        } catch (Throwable failure) {
            throw new ExecutionException(failure);
        } finally {
            NativeMemory.free(of(task.addressToPollForCancel()));
        }
    }

    static void copyContents(int target, int source, long zeroUnlessInterruptible) throws UnixException {
        Address chunk = Kernel.allocate(CHUNK_BYTES);
        try {
            for (int count; (count = UnixNativeDispatcher.read(source, chunk.toLong(), CHUNK_BYTES)) > 0; ) {
                if (zeroUnlessInterruptible != 0 && Thread.currentThread().isInterrupted()) {
                    throw new UnixException(Errno.ECANCELED);
                }
                for (int done = 0; done < count; ) {
                    done += UnixNativeDispatcher.write(target, chunk.plus(done).toLong(), count - done);
                }
            }
        } finally {
            NativeMemory.free(chunk);
        }
    }
}
