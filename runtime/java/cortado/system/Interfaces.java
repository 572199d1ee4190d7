package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.Address;
import cortado.runtime.Memory;
import cortado.runtime.NativeMemory;
import java.net.SocketException;

/** Asks the kernel about network interfaces. */
public final class Interfaces {
    /** A line for each address: its hexadecimal digits, the index, the prefix, the scope, flags and the name. */
    public static final String IPV6_ADDRESSES = "/proc/net/if_inet6";

    public static final int SIOCGIFFLAGS = 0x8913;
    public static final int SIOCGIFBRDADDR = 0x8919;
    public static final int SIOCGIFNETMASK = 0x891b;
    public static final int SIOCGIFMTU = 0x8921;
    public static final int SIOCGIFHWADDR = 0x8927;
    public static final int SIOCGIFINDEX = 0x8933;

    public static final int IFF_UP = 0x1;
    public static final int IFF_BROADCAST = 0x2;
    public static final int IFF_LOOPBACK = 0x8;
    public static final int IFF_POINTOPOINT = 0x10;
    public static final int IFF_RUNNING = 0x40;
    public static final int IFF_MULTICAST = 0x1000;

    /** Room for a {@code struct ifreq}: a name, and then a value. */
    public static final int REQUEST_ROOM = 40;

    private static final int NAME_BYTES = 16;
    private static final int REQUEST_BYTES = 24 + 2 * WORD_BYTES;
    private static final int SIOCGIFCONF = 0x8912;

    /** Takes the addresses of IPv4. */
    public interface Visitor {
        void visit(String name, byte[] address) throws SocketException;
    }

    private Interfaces() {}

    /**
     * Gives the address of the answer, which is in {@code room}.
     *
     * @param address null, or which of the interface's addresses of IPv4 the question is about
     */
    public static Address ask(int question, String name, byte[] address, Address room) throws SocketException {
        byte[] bytes = CStrings.encode(name);
        int length = Math.min(bytes.length, NAME_BYTES - 1);
        Memory.copyOut(bytes, 0, room, length);
        room.storeByte(length, (byte) 0);
        Address value = room.plus(NAME_BYTES);
        if (address != null) {
            value.storeChar(0, (char) Sockets.AF_INET);
            Memory.copyOut(address, 0, value.plus(InternetSockets.IPV4_HOST), 4);
        }
        control(question, room);
        return value;
    }

    public static int number(int question, String name) throws SocketException {
        Address value = ask(question, name, null, Address.onStack(REQUEST_ROOM));
        return question == SIOCGIFFLAGS ? value.loadChar(0) : value.loadInt(0);
    }

    public static void forEachIpv4Address(Visitor visitor) throws SocketException {
        Address list = Address.onStack(16);
        for (int bytes = 64 * REQUEST_BYTES; ; bytes *= 2) {
            Address entries = Kernel.allocate(bytes);
            try {
                list.storeInt(0, bytes);
                list.storeWord(WORD_BYTES, entries);
                control(SIOCGIFCONF, list);
                if (list.loadInt(0) < bytes) {
                    visit(entries, list.loadInt(0), visitor);
                    return;
                }
            } finally {
                NativeMemory.free(entries);
            }
        }
    }

    private static void visit(Address entries, int bytes, Visitor visitor) throws SocketException {
        for (int offset = 0; offset < bytes; offset += REQUEST_BYTES) {
            Address entry = entries.plus(offset);
            byte[] address = CStrings.read(entry.plus(NAME_BYTES + InternetSockets.IPV4_HOST), 4);
            visitor.visit(CStrings.decode(CStrings.read(entry)), address);
        }
    }

    private static void control(int request, Address argument) throws SocketException {
        int socket = InternetSockets.checkPlainly(Sockets.open(Sockets.AF_INET, Sockets.SOCK_DGRAM, 0));
        int result = Kernel.call(SystemCall.IOCTL, of(socket), of(request), argument);
        Descriptors.close(socket);
        InternetSockets.checkPlainly(result);
    }
}
