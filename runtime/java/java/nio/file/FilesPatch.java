package java.nio.file;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.IOException;
import java.io.InputStream;

@Patch
final class FilesPatch {
    @Alias
    private static native byte[] read(InputStream source, int expectedSize) throws IOException;

    /** A stream is far smaller than the channel that the JDK opens. */
    @Replace
    public static byte[] readAllBytes(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            int size = in.available();
            if (size == Integer.MAX_VALUE) {
                throw new OutOfMemoryError("Required array size too large");
            }
            return read(in, size);
        }
    }
}
