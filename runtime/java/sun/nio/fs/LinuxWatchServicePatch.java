package sun.nio.fs;

import static cortado.runtime.Address.of;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Kernel;
import cortado.system.SystemCall;

@Patch
final class LinuxWatchServicePatch {
    /** The size of struct inotify_event without its name. */
    @Replace
    private static int eventSize() {
        return 16;
    }

    /** Those of the watch, the mask, the cookie, the name's length and the name. */
    @Replace
    private static int[] eventOffsets() {
        return new int[] {0, 4, 8, 12, 16};
    }

    @Replace
    private static int inotifyInit() throws UnixException {
        return UnixNativeDispatcher.check(Kernel.call(SystemCall.INOTIFY_INIT1, Descriptors.O_CLOEXEC, 0, 0));
    }

    @Replace
    private static int inotifyAddWatch(int descriptor, long path, int mask) throws UnixException {
        int watch = Kernel.call(SystemCall.INOTIFY_ADD_WATCH, of(descriptor), of(path), of(mask));
        return UnixNativeDispatcher.check(watch);
    }

    @Replace
    private static void inotifyRmWatch(int descriptor, int watch) throws UnixException {
        UnixNativeDispatcher.check(Kernel.call(SystemCall.INOTIFY_RM_WATCH, descriptor, watch, 0));
    }

    @Replace
    private static void configureBlocking(int descriptor, boolean blocking) throws UnixException {
        UnixNativeDispatcher.check(Descriptors.setBlocking(descriptor, blocking));
    }

    /** The JDK only reads the first and writes the second, to wake its thread. */
    @Replace
    private static void socketpair(int[] ends) throws UnixException {
        UnixNativeDispatcher.check(Descriptors.pipe(ends, 0));
    }

    @Replace
    private static int poll(int first, int second) throws UnixException {
        Address entries = Address.onStack(16);
        Descriptors.pollEntry(entries, first, Descriptors.POLLIN);
        Descriptors.pollEntry(entries.plus(8), second, Descriptors.POLLIN);
        return UnixNativeDispatcher.check(Kernel.call(SystemCall.POLL, entries, of(2), of(-1)));
    }
}
