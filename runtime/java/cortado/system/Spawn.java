package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.Linux.Abi.exceptOnMips;

import cortado.annotation.CodeOf;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Linux;
import cortado.runtime.Memory;
import cortado.runtime.NativeMemory;
import cortado.runtime.Platform;
import cortado.runtime.Signals;
import java.util.Arrays;
import java.util.Objects;

/**
 * Starts another program.
 *
 * <p>As with {@code vfork}, the child shares the memory until it runs that program, so no page tables are copied.
 * The calling thread waits meanwhile without being blocked, so no collection can move what the child reads.
 */
public final class Spawn {
    private static final int SIGCHLD = exceptOnMips(17, 18);
    private static final int CLONE_VM = 0x100;
    private static final int CLONE_VFORK = 0x4000;
    private static final int STACK_BYTES = 31 << 10;
    private static final int FAILED_STATUS = 127;
    private static final int STREAMS = Descriptors.FIRST_OWN;

    /** Runs a script that does not start with "#!". */
    private static final String SHELL = "/bin/sh";

    private static boolean prepared;

    /** What becomes each of the child's standard streams; negative to leave it. None of them is one itself. */
    private final int[] sources = {-1, -1, -1};

    /** The child writes its error here. Running the program closes it. */
    private int report = -1;

    // Lists of C strings in native memory. The arguments have the shell before them.
    private Address candidates;
    private Address arguments;
    private Address environment;
    private Address directory;

    /**
     * Each array holds strings that end in zeros.
     *
     * @param environment null to pass on this process's
     * @param directory null to stay in this process's
     */
    public Spawn(byte[] program, byte[] arguments, byte[] environment, byte[] directory) {
        this.candidates = list(candidatesFor(program));
        this.arguments = list(join(join(terminated(SHELL), program), arguments));
        this.environment = environment == null ? zero() : list(environment);
        this.directory = directory == null ? zero() : list(directory);
    }

    /**
     * Gives the child's number.
     *
     * @param streams for each standard stream a descriptor, or -1 for a pipe. Each becomes the parent's end of that
     *     pipe, or -1.
     */
    public int start(int[] streams, boolean mergesErrors) {
        prepareProcess();
        int[] ownEnds = {-1, -1, -1};
        int result = 0;
        for (int stream = 0; stream < STREAMS && result >= 0; stream++) {
            int given = mergesErrors && stream == 2 ? sources[1] : streams[stream];
            if (given < 0) {
                result = sources[stream] = pipe(ownEnds, stream, stream != 0);
            } else if ((sources[stream] = Descriptors.duplicate(given)) != -Errno.EBADF) {
                result = sources[stream];
            }
        }
        result = result < 0 ? result : run();
        closeAll(sources);
        if (result < 0) {
            closeAll(ownEnds);
        }
        System.arraycopy(ownEnds, 0, streams, 0, STREAMS);
        free(candidates);
        free(arguments);
        free(environment);
        free(directory);
        return result;
    }

    private int run() {
        int[] listener = {-1};
        if ((report = pipe(listener, 0, true)) < 0) {
            closeAll(listener);
            return report;
        }
        Address stack = Kernel.allocate(STACK_BYTES);
        int child = Errno.translate(launch(stack.plus(STACK_BYTES)));
        NativeMemory.free(stack);
        Descriptors.close(report);
        Address error = Address.onStack(8);
        if (child > 0 && Kernel.call(SystemCall.READ, of(listener[0]), error, of(4)) == 4) {
            Processes.awaitExit(child, true);
            child = Errno.translate(error.loadInt(0));
        }
        closeAll(listener);
        return child;
    }

    @Uninterruptible
    private int launch(Address stackTop) {
        return Linux.clone(of(CLONE_VM | CLONE_VFORK | SIGCHLD), stackTop, zero(), childCode(), of(this)).toInt();
    }

    @CodeOf("beChild")
    private static native Address childCode();

    @Uninterruptible
    private static void beChild(Address spawn) {
        Spawn self = (Spawn) spawn.toObject();
        Address error = Address.onStack(8);
        error.storeInt(0, self.becomeProgram());
        Linux.call(SystemCall.WRITE, of(self.report), error, of(4));
        Platform.exit(FAILED_STATUS);
    }

    /** Returns only with an error, by the kernel's own number. */
    @Uninterruptible
    private int becomeProgram() {
        Signals.set(Signals.BROKEN_PIPE, Signals.DEFAULT);
        int result = directory.isZero() ? 0 : call(SystemCall.CHDIR, directory.loadWord(0), zero(), zero());
        for (int stream = 0; stream < STREAMS && result >= 0; stream++) {
            result = sources[stream] < 0 ? 0 : call(SystemCall.DUP3, of(sources[stream]), of(stream), zero());
        }
        if (result < 0) {
            return result;
        }
        Address variables = environment.isZero() ? Platform.environment() : environment;
        boolean denied = false;
        for (Address candidate = candidates; !candidate.loadWord(0).isZero(); candidate = candidate.plus(WORD_BYTES)) {
            result = call(SystemCall.EXECVE, candidate.loadWord(0), arguments.plus(WORD_BYTES), variables);
            if (result == -Errno.ENOEXEC) {
                arguments.storeWord(WORD_BYTES, candidate.loadWord(0));
                return call(SystemCall.EXECVE, arguments.loadWord(0), arguments, variables);
            }
            denied |= result == -Errno.EACCES;
        }
        return denied ? -Errno.EACCES : result;
    }

    @Uninterruptible
    private static int call(int number, Address a, Address b, Address c) {
        return Linux.call(number, a, b, c).toInt();
    }

    /** Undoes what this process may have inherited: descriptors that would be passed on, and unwaitable children. */
    private static synchronized void prepareProcess() {
        if (prepared) {
            return;
        }
        prepared = true;
        if (Signals.set(SIGCHLD, Signals.DEFAULT) == Signals.TRAP) {
            Signals.set(SIGCHLD, Signals.TRAP);
        }
        String[] open = Directory.list("/proc/self/fd");
        for (int i = 0; open != null && i < open.length; i++) {
            if (Table.number(open[i]) >= STREAMS) {
                Descriptors.closeOnExec((int) Table.number(open[i]));
            }
        }
    }

    /** Makes a pipe, stores the parent's end, and gives the child's. */
    private static int pipe(int[] ownEnds, int index, boolean childWrites) {
        int[] ends = new int[2];
        int result = Descriptors.pipe(ends, 0);
        if (result < 0) {
            return result;
        }
        ownEnds[index] = ends[childWrites ? 0 : 1];
        result = Descriptors.duplicate(ends[childWrites ? 1 : 0]);
        Descriptors.close(ends[childWrites ? 1 : 0]);
        return result;
    }

    /** As on the JVM, a name without a slash is looked for on the PATH of this process, not that of the child. */
    private static byte[] candidatesFor(byte[] program) {
        if (program.length == 1 || CStrings.decode(program).indexOf('/') >= 0) {
            return program;
        }
        String path = Objects.requireNonNullElse(System.getenv("PATH"), ":/bin:/usr/bin") + ":";
        byte[] candidates = {};
        for (int start = 0, end; (end = path.indexOf(':', start)) >= 0; start = end + 1) {
            String folder = start == end ? "./" : path.substring(start, end) + "/";
            candidates = join(candidates, join(CStrings.encode(folder), program));
        }
        return candidates;
    }

    /** Copies strings to native memory, after a list of their addresses that ends in zero. */
    private static Address list(byte[] strings) {
        int count = 0;
        for (byte unit : strings) {
            count += unit == 0 ? 1 : 0;
        }
        Address list = Kernel.allocate((count + 1) * WORD_BYTES + strings.length);
        Address text = list.plus((count + 1) * WORD_BYTES);
        Memory.copyOut(strings, 0, text, strings.length);
        for (int index = 0, at = 0; index < count; index++) {
            list.storeWord(index * WORD_BYTES, text.plus(at));
            at += CStrings.length(text.plus(at)) + 1;
        }
        list.storeWord(count * WORD_BYTES, zero());
        return list;
    }

    private static byte[] terminated(String text) {
        return join(CStrings.encode(text), new byte[1]);
    }

    private static byte[] join(byte[] first, byte[] second) {
        byte[] joined = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, joined, first.length, second.length);
        return joined;
    }

    private static void closeAll(int[] descriptors) {
        for (int descriptor : descriptors) {
            if (descriptor >= 0) {
                Descriptors.close(descriptor);
            }
        }
    }

    private static void free(Address list) {
        if (!list.isZero()) {
            NativeMemory.free(list);
        }
    }
}
