package sun.nio.ch;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Errno;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class DatagramChannelImplPatch {
    /** Connecting to an address of no family undoes a connection. */
    @Replace
    private static void disconnect0(FileDescriptor socket, boolean ipv6) throws IOException {
        Address none = Address.onStack(InternetSockets.ADDRESS_BYTES);
        none.storeChar(0, (char) 0);
        InternetSockets.check(
                Sockets.call(Sockets.CONNECT, IOUtil.fdVal(socket), none, of(InternetSockets.ADDRESS_BYTES)));
    }

    @Replace
    private static int receive0(FileDescriptor socket, long address, int most, long sender, boolean connected)
            throws IOException {
        Address length = Address.onStack(8);
        int result;
        do {
            length.storeInt(0, InternetSockets.ADDRESS_BYTES);
            result = Sockets.call(
                    Sockets.RECVFROM, IOUtil.fdVal(socket), of(address), of(most), zero(), of(sender), length);
        } while (result == -Errno.ECONNREFUSED && !connected);
        return Outcomes.ofDatagram(result);
    }

    @Replace
    private static int send0(FileDescriptor socket, long address, int count, long target, int targetBytes)
            throws IOException {
        return Outcomes.ofDatagram(Sockets.call(
                Sockets.SENDTO, IOUtil.fdVal(socket), of(address), of(count), zero(), of(target), of(targetBytes)));
    }
}
