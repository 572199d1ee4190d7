package cortado.system;

import static cortado.runtime.Address.of;
import static cortado.runtime.Address.zero;
import static cortado.runtime.Linux.Abi.exceptOnMips;
import static cortado.runtime.Linux.Abi.pick;

import cortado.runtime.Address;

/** System calls on sockets. */
public final class Sockets {
    // Linux 2.6.32 has one call for all of these on x86 and PowerPC, so there each is an operation of that call.
    public static final int BIND = pick(49, 2, 2, 282, 4169);
    public static final int CONNECT = pick(42, 3, 3, 283, 4170);
    public static final int LISTEN = pick(50, 4, 4, 284, 4174);
    public static final int GETSOCKNAME = pick(51, 6, 6, 286, 4172);
    public static final int GETPEERNAME = pick(52, 7, 7, 287, 4171);
    public static final int SENDTO = pick(44, 11, 11, 290, 4180);
    public static final int RECVFROM = pick(45, 12, 12, 292, 4176);
    public static final int SHUTDOWN = pick(48, 13, 13, 293, 4182);
    private static final int SOCKET = pick(41, 1, 1, 281, 4183);
    private static final int ACCEPT = pick(43, 5, 5, 285, 4168);
    private static final int SOCKETPAIR = pick(53, 8, 8, 288, 4184);
    private static final int SETSOCKOPT = pick(54, 14, 14, 294, 4181);
    private static final int GETSOCKOPT = pick(55, 15, 15, 295, 4173);
    private static final int ACCEPT4 = pick(288, 18, 18, 366, 4334);
    private static final int SOCKETCALL = pick(0, 102, 102, 0, 0);

    public static final int AF_UNIX = 1;
    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;

    public static final int SOCK_STREAM = exceptOnMips(1, 2);
    public static final int SOCK_DGRAM = exceptOnMips(2, 1);
    public static final int SOCK_RAW = 3;

    public static final int IPPROTO_IP = 0;
    public static final int IPPROTO_TCP = 6;
    public static final int IPPROTO_IPV6 = 41;
    public static final int SOL_SOCKET = exceptOnMips(1, 0xffff);

    public static final int SO_REUSEADDR = exceptOnMips(2, 0x4);
    public static final int SO_TYPE = exceptOnMips(3, 0x1008);
    public static final int SO_ERROR = exceptOnMips(4, 0x1007);
    public static final int SO_BROADCAST = exceptOnMips(6, 0x20);
    public static final int SO_SNDBUF = exceptOnMips(7, 0x1001);
    public static final int SO_RCVBUF = exceptOnMips(8, 0x1002);
    public static final int SO_KEEPALIVE = exceptOnMips(9, 0x8);
    public static final int SO_OOBINLINE = exceptOnMips(10, 0x100);
    public static final int SO_LINGER = exceptOnMips(13, 0x80);
    public static final int SO_REUSEPORT = exceptOnMips(15, 0x200);
    public static final int SO_PEERCRED = pick(17, 21, 17, 17, 18);

    public static final int MSG_OOB = 1;

    private static final int SHUT_RDWR = 2;

    private Sockets() {}

    /** Makes one of the calls above, which a signal may end with EINTR. */
    public static int call(int call, int socket, Address b, Address c, Address d, Address e, Address f) {
        if (SOCKETCALL == 0) {
            return Kernel.interruptible(call, of(socket), b, c, d, e, f);
        }
        Address arguments = Address.onStack(6 * 4);
        arguments.storeInt(0, socket);
        arguments.storeWord(4, b);
        arguments.storeWord(8, c);
        arguments.storeWord(12, d);
        arguments.storeWord(16, e);
        arguments.storeWord(20, f);
        return Kernel.interruptible(SOCKETCALL, of(call), arguments, zero());
    }

    public static int call(int call, int socket, Address b, Address c) {
        return call(call, socket, b, c, zero(), zero(), zero());
    }

    public static int open(int family, int type, int protocol) {
        return call(SOCKET, family, of(type | Descriptors.O_CLOEXEC), of(protocol));
    }

    /** Stores the peer's address in so many bytes at {@code peer}. */
    public static int accept(int listener, Address peer, int bytes) {
        Address length = Address.onStack(8);
        int result;
        do {
            length.storeInt(0, bytes);
            result = call(ACCEPT4, listener, peer, length, of(Descriptors.O_CLOEXEC), zero(), zero());
            // ARM has had that call only since Linux 2.6.36.
            if (result == -Errno.ENOSYS && (result = call(ACCEPT, listener, peer, length)) >= 0) {
                Descriptors.closeOnExec(result);
            }
        } while (result == -Errno.ECONNABORTED);
        return result;
    }

    /** Stores the address that {@link #GETSOCKNAME} or {@link #GETPEERNAME} gives. */
    public static int name(int call, int socket, Address name, int bytes) {
        Address length = Address.onStack(8);
        length.storeInt(0, bytes);
        return call(call, socket, name, length);
    }

    public static int setOption(int socket, int level, int option, Address value, int bytes) {
        return call(SETSOCKOPT, socket, of(level), of(option), value, of(bytes), zero());
    }

    public static int setOption(int socket, int level, int option, int value) {
        Address word = Address.onStack(8);
        word.storeInt(0, value);
        return setOption(socket, level, option, word, 4);
    }

    public static int getOption(int socket, int level, int option, Address value, int bytes) {
        Address length = Address.onStack(8);
        length.storeInt(0, bytes);
        return call(GETSOCKOPT, socket, of(level), of(option), value, length, zero());
    }

    /** For an option whose values are not negative. */
    public static int getOption(int socket, int level, int option) {
        Address word = Address.onStack(8);
        int result = getOption(socket, level, option, word, 4);
        return result < 0 ? result : word.loadInt(0);
    }

    /** The result of connecting a socket that does not block, once it can be written. */
    public static int takeError(int socket) {
        int error = getOption(socket, SOL_SOCKET, SO_ERROR);
        return error < 0 ? error : Errno.translate(-error);
    }

    /** Puts a socket that has no peer in the place of a file. */
    public static int replaceWithDeadEnd(int descriptor) {
        Address pair = Address.onStack(8);
        if (call(SOCKETPAIR, AF_UNIX, of(SOCK_STREAM | Descriptors.O_CLOEXEC), zero(), pair, zero(), zero()) < 0) {
            // There are no descriptors left, which is just when closing must work.
            int result = call(SHUTDOWN, descriptor, of(SHUT_RDWR), zero());
            return result == -Errno.ENOTCONN ? 0 : result;
        }
        Descriptors.close(pair.loadInt(4));
        int result = Descriptors.replace(descriptor, pair.loadInt(0));
        Descriptors.close(pair.loadInt(0));
        return result;
    }
}
