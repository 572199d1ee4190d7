package cortado.system;

import java.util.Arrays;

/** Reads the system's small files, without bringing {@code java.io} into the program. */
public final class WholeFile {
    private WholeFile() {}

    /** Null if the file cannot be read. */
    public static byte[] read(String path) {
        int descriptor = Descriptors.open(path, Descriptors.O_RDONLY);
        if (descriptor < 0) {
            return null;
        }
        try {
            // Files under /proc have no size.
            byte[] bytes = new byte[4096];
            for (int length = 0, count; ; length += count) {
                if (length == bytes.length) {
                    bytes = Arrays.copyOf(bytes, 2 * length);
                }
                count = Descriptors.read(descriptor, bytes, length, bytes.length - length);
                if (count <= 0) {
                    return count < 0 ? null : Arrays.copyOf(bytes, length);
                }
            }
        } finally {
            Descriptors.close(descriptor);
        }
    }
}
