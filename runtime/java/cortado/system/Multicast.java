package cortado.system;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Memory;

/** Membership of multicast groups. An address of IPv4 is an int with its first byte highest. */
public final class Multicast {
    public static final int IP_MULTICAST_IF = 32;
    public static final int IP_MULTICAST_TTL = 33;
    public static final int IP_MULTICAST_LOOP = 34;
    public static final int IP_MULTICAST_ALL = 49;
    public static final int IPV6_MULTICAST_IF = 17;
    public static final int IPV6_MULTICAST_HOPS = 18;
    public static final int IPV6_MULTICAST_LOOP = 19;
    public static final int IPV6_MULTICAST_ALL = 29;

    private static final int IP_ADD_MEMBERSHIP = 35;
    private static final int IP_DROP_MEMBERSHIP = 36;
    private static final int IP_UNBLOCK_SOURCE = 37;
    private static final int IP_BLOCK_SOURCE = 38;
    private static final int IP_ADD_SOURCE_MEMBERSHIP = 39;
    private static final int IP_DROP_SOURCE_MEMBERSHIP = 40;
    private static final int IPV6_ADD_MEMBERSHIP = 20;
    private static final int IPV6_DROP_MEMBERSHIP = 21;
    private static final int MCAST_BLOCK_SOURCE = 43;
    private static final int MCAST_UNBLOCK_SOURCE = 44;
    private static final int MCAST_JOIN_SOURCE_GROUP = 46;
    private static final int MCAST_LEAVE_SOURCE_GROUP = 47;

    private static final int SOCKADDR_STORAGE_BYTES = 128;

    private Multicast() {}

    /** @param source 0 for any */
    public static int setMember(int socket, boolean joins, int group, int local, int source) {
        int option = source == 0 ? joins ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP
                : joins ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP;
        return request(socket, option, group, local, source);
    }

    public static int setBlocked(int socket, boolean blocks, int group, int local, int source) {
        return request(socket, blocks ? IP_BLOCK_SOURCE : IP_UNBLOCK_SOURCE, group, local, source);
    }

    /** @param source null for any */
    public static int setMember(int socket, boolean joins, byte[] group, int index, byte[] source) {
        if (source != null) {
            return request(socket, joins ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP, group, index, source);
        }
        Address request = Address.onStack(24);
        Memory.copyOut(group, 0, request, 16);
        request.storeInt(16, index);
        int option = joins ? IPV6_ADD_MEMBERSHIP : IPV6_DROP_MEMBERSHIP;
        return Sockets.setOption(socket, Sockets.IPPROTO_IPV6, option, request, 20);
    }

    public static int setBlocked(int socket, boolean blocks, byte[] group, int index, byte[] source) {
        return request(socket, blocks ? MCAST_BLOCK_SOURCE : MCAST_UNBLOCK_SOURCE, group, index, source);
    }

    /** Turns an address into the network's order of bytes, or back. */
    public static int swap(int address) {
        return Build.BIG_ENDIAN ? address : Integer.reverseBytes(address);
    }

    /** Passes an {@code ip_mreq_source}. With a source of 0, it is an {@code ip_mreqn} that has no index. */
    private static int request(int socket, int option, int group, int local, int source) {
        Address request = Address.onStack(16);
        request.storeInt(0, swap(group));
        request.storeInt(4, swap(local));
        request.storeInt(8, swap(source));
        return Sockets.setOption(socket, Sockets.IPPROTO_IP, option, request, 12);
    }

    /** Passes a {@code group_source_req}. */
    private static int request(int socket, int option, byte[] group, int index, byte[] source) {
        Address request = Address.onStack(8 + 2 * SOCKADDR_STORAGE_BYTES);
        request.storeInt(0, index);
        InternetSockets.store(request.plus(WORD_BYTES), true, group, 0);
        InternetSockets.store(request.plus(WORD_BYTES + SOCKADDR_STORAGE_BYTES), true, source, 0);
        int bytes = WORD_BYTES + 2 * SOCKADDR_STORAGE_BYTES;
        return Sockets.setOption(socket, Sockets.IPPROTO_IPV6, option, request, bytes);
    }
}
