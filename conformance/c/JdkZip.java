import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Uses the JDK's own libzip.so, whose path is the argument. jdk_zip.c binds these methods to its functions. */
public class JdkZip {
    static native void bind(String library);

    static native int crc(int start, byte[] bytes, int offset, int count);

    static native long newDeflater(int level, int strategy, boolean isRaw);

    static native String read(String archive, String entry);

    public static void main(String[] arguments) throws IOException {
        System.load(arguments[0]);
        System.loadLibrary("jdk_zip");
        bind(arguments[0]);
        System.out.println(Integer.toHexString(crc(0, "123456789".getBytes(), 0, 9)));
        try {
            newDeflater(99, 0, false);
        } catch (IllegalArgumentException expected) {
            System.out.println("there is no such level");
        }
        try (ZipOutputStream archive = new ZipOutputStream(Files.newOutputStream(Path.of("test.zip")))) {
            archive.putNextEntry(new ZipEntry("note"));
            archive.write("packed, packed, packed".getBytes());
        }
        System.out.println(read("test.zip", "note"));
    }
}
