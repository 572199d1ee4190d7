package cortado.library;

import cortado.runtime.Build;
import java.util.Arrays;

/** The files of properties in the JDK's folder, which a device does not have. */
public final class JdkSettings {
    private JdkSettings() {}

    /** Runs only at build time. */
    public static byte[] read(String name) {
        return withoutComments(Build.jdkFile(name));
    }

    /** They are most of such a file. */
    public static byte[] withoutComments(byte[] text) {
        byte[] kept = new byte[text.length];
        int length = 0;
        for (int start = 0, end = 0; start < text.length; start = end) {
            while (end < text.length && text[end++] != '\n') {
                continue;
            }
            if (text[start] != '#') {
                System.arraycopy(text, start, kept, length, end - start);
                length += end - start;
            }
        }
        return Arrays.copyOf(kept, length);
    }
}
