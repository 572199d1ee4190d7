package sun.nio.fs;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.OpenOption;
import java.nio.file.Path;

/** Opens streams straight on descriptors. The JDK's go through a channel and direct buffers, at many times the size. */
@Patch
final class UnixFileSystemProviderPatch {
    /** See {@link UnixFileSystemPatch}. */
    @Redirect("jdk.internal.util.StaticProperty.userDir")
    private static String noDirectory() {
        return null;
    }

    public InputStream newInputStream(Path path, OpenOption... options) throws IOException {
        return PathStreams.openForReading(UnixPath.toUnixPath(path), options);
    }

    public OutputStream newOutputStream(Path path, OpenOption... options) throws IOException {
        return PathStreams.openForWriting(UnixPath.toUnixPath(path), options);
    }
}
