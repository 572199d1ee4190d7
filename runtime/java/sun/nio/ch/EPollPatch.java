package sun.nio.ch;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Linux.Abi.pick;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.Kernel;
import cortado.system.SystemCall;
import java.io.IOException;
import jdk.internal.misc.Unsafe;

@Patch(replacesInitializer = true)
final class EPollPatch {
    /** Of {@code struct epoll_event}, which is packed on x86. */
    @Replace private static final int OFFSETOF_FD = pick(4, 8, 4, 8, 8);

    @Replace private static final int SIZEOF_EPOLLEVENT = OFFSETOF_FD + 8;
    @Replace private static final int OFFSETOF_EVENTS = 0;
    @Replace private static final Unsafe unsafe = Unsafe.getUnsafe();

    @Replace
    static int create() throws IOException {
        return Errno.check(Kernel.call(SystemCall.EPOLL_CREATE1, Descriptors.O_CLOEXEC, 0, 0));
    }

    /** Gives the number of the error, or 0. */
    @Replace
    static int ctl(int poller, int operation, int descriptor, int events) {
        Address event = Address.onStack(16);
        event.storeInt(OFFSETOF_EVENTS, events);
        event.storeInt(OFFSETOF_FD, descriptor);
        return -Kernel.call(SystemCall.EPOLL_CTL, of(poller), of(operation), of(descriptor), event, zero(), zero());
    }

    @Replace
    static int wait(int poller, long events, int most, int millis) throws IOException {
        return Outcomes.ofWrite(Kernel.interruptible(
                SystemCall.EPOLL_WAIT, of(poller), of(events), of(most), of(millis), zero(), zero()));
    }
}
