package sun.nio.fs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.CStrings;
import jdk.internal.util.StaticProperty;

/** Asks for the working directory only when it is needed, so that the file system can be made at build time. */
@Patch
final class UnixFileSystemPatch {
    @Alias private UnixFileSystemProvider provider;
    @Alias private UnixPath rootDirectory;

    @Replace
    UnixFileSystemPatch(UnixFileSystemProvider provider, String directory) {
        this.provider = provider;
        rootDirectory = new UnixPath((UnixFileSystem) (Object) this, new byte[] {'/'});
    }

    @Replace
    byte[] defaultDirectory() {
        return CStrings.encode(UnixPath.normalizeAndCheck(StaticProperty.userDir()));
    }

    @Replace
    boolean needToResolveAgainstDefaultDirectory() {
        return SystemProperties.builtIn("user.dir") != null;
    }
}
