// Compresses a log with LZMA2, and expands it again several times.
// jars: xz.jar
// scale: native=4
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

public class Xz {
    static final String[] EVENTS = {"opened valve", "closed valve", "pressure is", "lost contact with", "calibrated"};

    static byte[] log(int megabytes) {
        Random random = new Random(1);
        StringBuilder text = new StringBuilder();
        for (long time = 0; text.length() < megabytes << 20; time += random.nextInt(900)) {
            text.append(time).append(" station-").append(random.nextInt(40)).append(' ');
            text.append(EVENTS[random.nextInt(EVENTS.length)]).append(' ').append(random.nextInt(3000)).append('\n');
        }
        return text.toString().getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void main(String[] args) throws IOException {
        byte[] original = log(Integer.parseInt(args[0])), restored = new byte[original.length];
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (XZOutputStream out = new XZOutputStream(packed, new LZMA2Options(4))) {
            out.write(original);
        }
        for (int round = 0; round < 5; round++) {
            try (XZInputStream in = new XZInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
                in.readNBytes(restored, 0, restored.length);
            }
        }
        System.out.println(packed.size() + " " + Arrays.equals(original, restored));
    }
}
