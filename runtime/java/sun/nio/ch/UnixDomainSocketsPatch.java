package sun.nio.ch;

import static cortado.runtime.Address.of;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.runtime.Memory;
import cortado.system.CStrings;
import cortado.system.Entropy;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketException;
import java.util.Random;

@Patch
final class UnixDomainSocketsPatch {
    // A sockaddr_un is the family and then the path.
    private static final int PATH = 2;
    private static final int ADDRESS_BYTES = 110;

    /** With a zero after the longest path. */
    private static final int ROOM = 112;

    @Replace
    private static boolean init() {
        return true;
    }

    /** See {@link #randomName}. */
    @Replace
    private static Random getRandom() {
        return null;
    }

    @Redirect("java.util.Random.nextInt")
    private static int randomName(Random none, int bound) {
        return Math.floorMod(Entropy.nextLong(), bound);
    }

    @Replace
    private static int socket0() throws IOException {
        return InternetSockets.check(Sockets.open(Sockets.AF_UNIX, Sockets.SOCK_STREAM, 0));
    }

    @Replace
    private static void bind0(FileDescriptor socket, byte[] path) throws IOException {
        InternetSockets.check(call(Sockets.BIND, socket, path));
    }

    @Replace
    private static int connect0(FileDescriptor socket, byte[] path) throws IOException {
        return Outcomes.ofConnect(call(Sockets.CONNECT, socket, path));
    }

    @Replace
    private static int accept0(FileDescriptor listener, FileDescriptor accepted, Object[] peer) throws IOException {
        Address address = cleared(Address.onStack(ROOM));
        int outcome = Outcomes.ofAccept(Sockets.accept(IOUtil.fdVal(listener), address, ADDRESS_BYTES), accepted);
        peer[0] = CStrings.read(address.plus(PATH));
        return outcome;
    }

    @Replace
    private static byte[] localAddress0(FileDescriptor socket) throws IOException {
        return pathOf(Sockets.GETSOCKNAME, IOUtil.fdVal(socket));
    }

    /** The path that {@link Sockets#GETSOCKNAME} or {@link Sockets#GETPEERNAME} gives. */
    static byte[] pathOf(int call, int socket) throws IOException {
        Address address = cleared(Address.onStack(ROOM));
        InternetSockets.check(Sockets.name(call, socket, address, ADDRESS_BYTES));
        return CStrings.read(address.plus(PATH));
    }

    private static int call(int call, FileDescriptor socket, byte[] path) throws SocketException {
        if (PATH + path.length + 1 >= ADDRESS_BYTES) {
            throw new SocketException("Unix domain path too long");
        }
        Address address = cleared(Address.onStack(ROOM));
        address.storeChar(0, (char) Sockets.AF_UNIX);
        Memory.copyOut(path, 0, address.plus(PATH), path.length);
        return Sockets.call(call, IOUtil.fdVal(socket), address, of(ADDRESS_BYTES));
    }

    private static Address cleared(Address room) {
        for (int offset = 0; offset < ROOM; offset += 4) {
            room.storeInt(offset, 0);
        }
        return room;
    }
}
