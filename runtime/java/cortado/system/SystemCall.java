package cortado.system;

import static cortado.runtime.Linux.Abi.pick;

/** The numbers of system calls. On a 32-bit CPU each is the form with 64-bit offsets and 32-bit users. */
public final class SystemCall {
    public static final int READ = pick(0, 3, 3, 3, 4003);
    public static final int WRITE = pick(1, 4, 4, 4, 4004);
    public static final int READV = pick(19, 145, 145, 145, 4145);
    public static final int WRITEV = pick(20, 146, 146, 146, 4146);
    public static final int PREAD64 = pick(17, 179, 180, 180, 4200);
    public static final int PWRITE64 = pick(18, 180, 181, 181, 4201);
    public static final int CLOSE = pick(3, 6, 6, 6, 4006);
    public static final int DUP3 = pick(292, 316, 330, 358, 4327);
    public static final int PIPE2 = pick(293, 317, 331, 359, 4328);
    public static final int IOCTL = pick(16, 54, 54, 54, 4054);
    public static final int POLL = pick(7, 167, 168, 168, 4188);
    public static final int FSYNC = pick(74, 118, 118, 118, 4118);
    public static final int FDATASYNC = pick(75, 148, 148, 148, 4152);
    public static final int FCNTL = pick(72, 204, 221, 221, 4220);
    public static final int FTRUNCATE = pick(77, 194, 194, 194, 4212);
    public static final int SENDFILE = pick(40, 226, 239, 239, 4237);
    public static final int LSEEK = pick(8, 140, 140, 140, 4140);

    public static final int OPENAT = pick(257, 286, 295, 322, 4288);
    public static final int MKDIRAT = pick(258, 287, 296, 323, 4289);
    public static final int MKNODAT = pick(259, 288, 297, 324, 4290);
    public static final int UNLINKAT = pick(263, 292, 301, 328, 4294);
    public static final int RENAMEAT = pick(264, 293, 302, 329, 4295);
    public static final int LINKAT = pick(265, 294, 303, 330, 4296);
    public static final int SYMLINKAT = pick(266, 295, 304, 331, 4297);
    public static final int READLINKAT = pick(267, 296, 305, 332, 4298);
    public static final int FACCESSAT = pick(269, 298, 307, 334, 4300);
    public static final int FCHMODAT = pick(268, 297, 306, 333, 4299);
    public static final int FCHMOD = pick(91, 94, 94, 94, 4094);
    public static final int FCHOWNAT = pick(260, 289, 298, 325, 4291);
    public static final int FCHOWN = pick(93, 95, 207, 207, 4095);
    public static final int UTIMENSAT = pick(280, 304, 320, 348, 4316);
    public static final int GETDENTS64 = pick(217, 202, 220, 217, 4219);
    public static final int CHDIR = pick(80, 12, 12, 12, 4012);
    public static final int FSTATAT = pick(262, 291, 300, 327, 4293);
    public static final int FSTAT = pick(5, 197, 197, 197, 4215);
    public static final int STATFS = pick(137, 252, 268, 266, 4255);
    public static final int FSTATFS = pick(138, 253, 269, 267, 4256);
    public static final int FGETXATTR = pick(193, 214, 231, 231, 4229);
    public static final int FSETXATTR = pick(190, 211, 228, 228, 4226);
    public static final int FREMOVEXATTR = pick(199, 220, 237, 237, 4235);
    public static final int FLISTXATTR = pick(196, 217, 234, 234, 4232);

    public static final int MMAP = pick(9, 192, 192, 192, 4210);
    public static final int MUNMAP = pick(11, 91, 91, 91, 4091);
    public static final int MSYNC = pick(26, 144, 144, 144, 4144);
    public static final int MADVISE = pick(28, 205, 219, 220, 4218);
    public static final int MINCORE = pick(27, 206, 218, 219, 4217);

    public static final int EPOLL_CREATE1 = pick(291, 315, 329, 357, 4326);
    public static final int EPOLL_CTL = pick(233, 237, 255, 251, 4249);
    public static final int EPOLL_WAIT = pick(232, 238, 256, 252, 4250);
    public static final int EVENTFD2 = pick(290, 314, 328, 356, 4325);
    public static final int INOTIFY_INIT1 = pick(294, 318, 332, 360, 4329);
    public static final int INOTIFY_ADD_WATCH = pick(254, 276, 292, 317, 4285);
    public static final int INOTIFY_RM_WATCH = pick(255, 277, 293, 318, 4286);

    public static final int GETPID = pick(39, 20, 20, 20, 4020);
    public static final int GETUID = pick(102, 24, 199, 199, 4024);
    public static final int KILL = pick(62, 37, 37, 37, 4037);
    public static final int TGKILL = pick(234, 250, 270, 268, 4266);
    public static final int EXECVE = pick(59, 11, 11, 11, 4011);
    public static final int WAITID = pick(247, 272, 284, 280, 4278);
    public static final int GETRLIMIT = pick(97, 190, 191, 191, 4076);
    public static final int SETRLIMIT = pick(160, 75, 75, 75, 4075);

    // Linux 2.6.32 lacks these, so each has a fallback.
    public static final int STATX = pick(332, 383, 383, 397, 4366);
    public static final int UTIMENSAT_TIME64 = pick(280, 412, 412, 412, 4412);
    public static final int GETRANDOM = pick(318, 359, 355, 384, 4353);

    private SystemCall() {}
}
