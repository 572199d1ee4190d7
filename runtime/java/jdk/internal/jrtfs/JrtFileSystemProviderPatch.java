package jdk.internal.jrtfs;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.IOException;
import java.net.URI;
import java.util.Map;

@Patch
final class JrtFileSystemProviderPatch {
    /** The JDK would load the other JDK's own reader. The format has not changed since Java 9. */
    @Replace
    private java.nio.file.FileSystem newFileSystem(String home, URI uri, Map<String, ?> settings) throws IOException {
        return new JrtFileSystem((JrtFileSystemProvider) (Object) this, settings);
    }
}
