package sun.nio.fs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.system.FileStatus;

@Patch
final class UnixFileAttributesPatch {
    @Alias private int st_mode;
    @Alias private long st_ino;
    @Alias private long st_dev;
    @Alias private long st_rdev;
    @Alias private int st_nlink;
    @Alias private int st_uid;
    @Alias private int st_gid;
    @Alias private long st_size;
    @Alias private long st_atime_sec;
    @Alias private long st_atime_nsec;
    @Alias private long st_mtime_sec;
    @Alias private long st_mtime_nsec;
    @Alias private long st_ctime_sec;
    @Alias private long st_ctime_nsec;
    @Alias private long st_birthtime_sec;
    @Alias private long st_birthtime_nsec;

    void take(FileStatus status) throws UnixException {
        UnixNativeDispatcher.check(status.error);
        st_mode = status.mode;
        st_ino = status.inode;
        st_dev = status.device;
        st_rdev = status.representedDevice;
        st_nlink = status.links;
        st_uid = status.user;
        st_gid = status.group;
        st_size = status.size;
        st_atime_sec = status.accessedSeconds;
        st_atime_nsec = status.accessedNanos;
        st_mtime_sec = status.modifiedSeconds;
        st_mtime_nsec = status.modifiedNanos;
        st_ctime_sec = status.changedSeconds;
        st_ctime_nsec = status.changedNanos;
        st_birthtime_sec = status.createdSeconds;
        st_birthtime_nsec = status.createdNanos;
    }
}
