package sun.nio.ch;

import static cortado.runtime.Address.of;

import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Kernel;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.PortUnreachableException;

/** Turns the results of system calls into the codes of {@link IOStatus}. */
final class Outcomes {
    private Outcomes() {}

    static int ofWrite(int result) throws IOException {
        return result == -Errno.EAGAIN ? IOStatus.UNAVAILABLE
                : result == -Errno.EINTR ? IOStatus.INTERRUPTED : Errno.check(result);
    }

    static int ofRead(int result) throws IOException {
        return result == 0 ? IOStatus.EOF : ofWrite(result);
    }

    /** An empty datagram is not an end. */
    static int ofDatagram(int result) throws IOException {
        if (result == -Errno.ECONNREFUSED) {
            throw new PortUnreachableException();
        }
        return result == -Errno.EAGAIN || result == -Errno.EINTR ? ofWrite(result) : InternetSockets.check(result);
    }

    /** 1 if the socket is connected. */
    static int ofConnect(int result) throws IOException {
        return result == -Errno.EINPROGRESS ? IOStatus.UNAVAILABLE
                : result == -Errno.EINTR ? IOStatus.INTERRUPTED : InternetSockets.check(result) + 1;
    }

    /** 1 if there is a connection, which is then in {@code accepted}. */
    static int ofAccept(int result, FileDescriptor accepted) throws IOException {
        if (result < 0) {
            return ofWrite(result);
        }
        IOUtil.setfdVal(accepted, result);
        return 1;
    }

    /** Makes a call that takes a descriptor, an address and a count. */
    static int transfer(int call, FileDescriptor file, long address, int count) {
        return Kernel.interruptible(call, of(IOUtil.fdVal(file)), of(address), of(count));
    }
}
