package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Errno;
import cortado.system.Processes;
import cortado.system.Spawn;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

@Patch
final class ProcessImplPatch {
    @Alias private int pid;
    @Alias private int exitcode;
    @Alias private boolean hasExited;
    @Alias @Since(21) private ReentrantLock lock;
    @Alias @Since(21) private Condition condition;
    @Alias private OutputStream stdin;
    @Alias private InputStream stdout;
    @Alias private InputStream stderr;

    @Replace
    private static void init() {}

    @Replace
    private int forkAndExec(int mechanism, byte[] helper, byte[] program, byte[] arguments, int argumentCount,
            byte[] environment, int variableCount, byte[] directory, int[] streams, boolean mergesErrors)
            throws IOException {
        int child = new Spawn(program, arguments, environment, directory).start(streams, mergesErrors);
        if (child < 0) {
            throw new IOException("error=" + -child + ", " + Errno.message(child));
        }
        return child;
    }

    /** A plain thread waits for the child. The JDK's futures and pools are several times the rest of the code. */
    @Replace
    void initStreams(int[] pipes, boolean outputGoesToNext) {
        stdin = pipes[0] < 0 ? ProcessBuilder.NullOutputStream.INSTANCE
                : new ProcessImpl$ProcessPipeOutputStreamPatch(pipes[0]);
        stdout = reading(outputGoesToNext ? -1 : pipes[1]);
        stderr = reading(pipes[2]);
        ProcessHandleImplPatch.startReaper(this::reap);
    }

    private void reap() {
        announceExit(Math.max(Processes.awaitExit(pid, true), -1));
        if (stdout instanceof ProcessImpl$ProcessPipeInputStreamPatch pipe) {
            pipe.processExited();
        }
        if (stderr instanceof ProcessImpl$ProcessPipeInputStreamPatch pipe) {
            pipe.processExited();
        }
        if (stdin instanceof ProcessImpl$ProcessPipeOutputStreamPatch pipe) {
            pipe.processExited();
        }
    }

    @Before(21)
    private synchronized void announceExit(int status) {
        exitcode = status;
        hasExited = true;
        notifyAll();
    }

    @Since(21)
    private void announceExit$(int status) {
        lock.lock();
        try {
            exitcode = status;
            hasExited = true;
            condition.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private static InputStream reading(int pipe) {
        return pipe < 0 ? ProcessBuilder.NullInputStream.INSTANCE : new ProcessImpl$ProcessPipeInputStreamPatch(pipe);
    }
}
