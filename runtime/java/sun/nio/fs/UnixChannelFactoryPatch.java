package sun.nio.fs;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Since;
import cortado.runtime.Build;
import cortado.system.Descriptors;
import java.io.FileDescriptor;
import sun.nio.fs.UnixChannelFactory.Flags;

@Patch
final class UnixChannelFactoryPatch {
    @Alias
    @Before(25)
    private static native FileDescriptor open(int directory, UnixPath path, String checked, Flags flags, int mode)
            throws UnixException;

    @Alias
    @Since(25)
    private static native FileDescriptor open(int directory, UnixPath path, Flags flags, int mode) throws UnixException;

    static FileDescriptor openPath(UnixPath path, Flags flags) throws UnixException {
        return Build.JAVA_RELEASE < 25
                ? open(-1, path, null, flags, Descriptors.READ_AND_WRITE)
                : open(-1, path, flags, Descriptors.READ_AND_WRITE);
    }
}
