// Compresses and expands with XZ for Java.
// jars: xz.jar
// debian: libxz-java
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

public class Xz {
    public static void main(String[] args) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (XZOutputStream out = new XZOutputStream(packed, new LZMA2Options())) {
            out.write(new byte[1000 + args.length]);
        }
        int length = new XZInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes().length;
        System.out.println(length + " bytes from " + packed.size());
    }
}
