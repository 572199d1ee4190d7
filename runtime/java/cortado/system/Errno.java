package cortado.system;

import static cortado.runtime.Linux.Abi.exceptOnMips;

import java.io.IOException;

/** Error numbers, as most CPUs have them. {@link Kernel} translates those of MIPS. */
public final class Errno {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int ENOEXEC = 8;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EEXIST = 17;
    public static final int ENOTDIR = 20;
    public static final int EISDIR = 21;
    public static final int EINVAL = 22;
    public static final int EMFILE = 24;
    public static final int ESPIPE = 29;
    public static final int ENAMETOOLONG = 36;
    public static final int ENOSYS = 38;
    public static final int ELOOP = 40;
    public static final int EPROTO = 71;
    public static final int EOVERFLOW = 75;
    public static final int ENOPROTOOPT = 92;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ECONNABORTED = 103;
    public static final int ECONNRESET = 104;
    public static final int ENOTCONN = 107;
    public static final int ETIMEDOUT = 110;
    public static final int ECONNREFUSED = 111;
    public static final int EHOSTUNREACH = 113;
    public static final int EINPROGRESS = 115;
    public static final int ECANCELED = 125;

    private static final boolean RENUMBERED = exceptOnMips(0, 1) != 0;
    private static final int FIRST_RENUMBERED = 35;

    /** What MIPS calls each number from {@link #FIRST_RENUMBERED} on. */
    private static final short[] ON_MIPS = {
        45, 78, 46, 89, 93, 90, 0, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 50, 51, 52, 53, 54, 55, 0, 59, 60, 61, 62,
        63, 64, 65, 66, 67, 68, 69, 70, 71, 74, 73, 77, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 91, 92, 94, 95, 96, 97,
        98, 99, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 134, 143, 144, 145, 146, 147,
        148, 149, 150, 151, 135, 137, 138, 139, 140, 1133, 159, 160, 158, 161, 162, 163, 164, 165, 166, 167, 168,
    };

    /** The words that programs see on the JVM, and sometimes look for. One string is half the size of an array. */
    private static final String MESSAGES = """

            1 Operation not permitted
            2 No such file or directory
            3 No such process
            4 Interrupted system call
            5 Input/output error
            6 No such device or address
            7 Argument list too long
            8 Exec format error
            9 Bad file descriptor
            10 No child processes
            11 Resource temporarily unavailable
            12 Cannot allocate memory
            13 Permission denied
            14 Bad address
            15 Block device required
            16 Device or resource busy
            17 File exists
            18 Invalid cross-device link
            19 No such device
            20 Not a directory
            21 Is a directory
            22 Invalid argument
            23 Too many open files in system
            24 Too many open files
            25 Inappropriate ioctl for device
            26 Text file busy
            27 File too large
            28 No space left on device
            29 Illegal seek
            30 Read-only file system
            31 Too many links
            32 Broken pipe
            33 Numerical argument out of domain
            34 Numerical result out of range
            35 Resource deadlock avoided
            36 File name too long
            37 No locks available
            38 Function not implemented
            39 Directory not empty
            40 Too many levels of symbolic links
            61 No data available
            62 Timer expired
            63 Out of streams resources
            64 Machine is not on the network
            67 Link has been severed
            71 Protocol error
            74 Bad message
            75 Value too large for defined data type
            77 File descriptor in bad state
            84 Invalid or incomplete multibyte or wide character
            87 Too many users
            88 Socket operation on non-socket
            89 Destination address required
            90 Message too long
            91 Protocol wrong type for socket
            92 Protocol not available
            93 Protocol not supported
            94 Socket type not supported
            95 Operation not supported
            96 Protocol family not supported
            97 Address family not supported by protocol
            98 Address already in use
            99 Cannot assign requested address
            100 Network is down
            101 Network is unreachable
            102 Network dropped connection on reset
            103 Software caused connection abort
            104 Connection reset by peer
            105 No buffer space available
            106 Transport endpoint is already connected
            107 Transport endpoint is not connected
            108 Cannot send after transport endpoint shutdown
            109 Too many references: cannot splice
            110 Connection timed out
            111 Connection refused
            112 Host is down
            113 No route to host
            114 Operation already in progress
            115 Operation now in progress
            116 Stale file handle
            117 Structure needs cleaning
            121 Remote I/O error
            122 Disk quota exceeded
            123 No medium found
            124 Wrong medium type
            125 Operation canceled
            126 Required key not available
            132 Operation not possible due to RF-kill
            """;

    private Errno() {}

    /** Describes the negative result of a system call. */
    public static String message(int result) {
        String number = Integer.toString(-result).concat(" ");
        for (int at = 0; at < MESSAGES.length(); at++) {
            if (MESSAGES.charAt(at) == '\n' && MESSAGES.startsWith(number, at + 1)) {
                int start = at + 1 + number.length();
                int end = start;
                while (MESSAGES.charAt(end) != '\n') {
                    end++;
                }
                return MESSAGES.substring(start, end);
            }
        }
        return "Unknown error ".concat(Integer.toString(-result));
    }

    /** Passes a result on, unless it is an error. */
    public static int check(int result) throws IOException {
        if (result < 0) {
            throw new IOException(message(result));
        }
        return result;
    }

    public static long check(long result) throws IOException {
        return result < 0 ? check((int) result) : result;
    }

    /** Gives a result from the kernel the usual number for its error. */
    static int translate(int result) {
        if (RENUMBERED && result <= -FIRST_RENUMBERED) {
            for (int i = 0; i < ON_MIPS.length; i++) {
                if (ON_MIPS[i] == -result) {
                    return -(FIRST_RENUMBERED + i);
                }
            }
        }
        return result;
    }
}
