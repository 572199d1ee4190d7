// What Java 21's library has added, or does in another way, where that meets the runtime.
// since: 21
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.UUID;

public class Java21Library {
    public static void main(String[] arguments) throws Exception {
        SequencedMap<String, Integer> map = new LinkedHashMap<>();
        map.put("b", 2);
        map.putFirst("a", 1);
        System.out.println(map.reversed() + " " + List.of(1, 2, 3).reversed());
        System.out.println(new StringBuilder().repeat("é€", 2).append(-120));
        System.out.println(2e23 + " " + 1.0E-322 + " " + 1.17549435E-38f + " " + Float.float16ToFloat((short) 0x3e00));
        System.out.println(StrictMath.sin(1e10) + " " + StrictMath.log(10) + " " + Math.clamp(99L, 1, 5));
        System.out.println(Java21Library.class.accessFlags() + " " + Runnable.class.accessFlags());
        System.out.println(Java21Library.class.getDeclaredMethod("charsets").accessFlags());
        bounds(() -> "abc".charAt(3));
        bounds(() -> "abc".substring(2, 1));
        bounds(() -> new StringBuilder("abc").deleteCharAt(-1));
        charsets();
        data();
    }

    static void bounds(Runnable access) {
        try {
            access.run();
        } catch (IndexOutOfBoundsException expected) {
            System.out.println(expected);
        }
    }

    /** What wraps a print stream takes its charset. */
    static void charsets() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream latin = new PrintStream(bytes, true, StandardCharsets.ISO_8859_1);
        new PrintStream(latin, true).print("é");
        new PrintWriter(latin).append("è").flush();
        new PrintWriter(new PrintStream(bytes)).append("é").flush();
        System.out.println(Arrays.toString(bytes.toByteArray()) + " " + new PrintStream(bytes).charset());
    }

    /** The leading byte leaves every later number unaligned. */
    static void data() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeByte(1);
        out.writeShort(-2);
        out.writeInt(0x01020304);
        out.writeLong(0x0102030405060708L);
        out.writeDouble(0.1);
        out.writeUTF("a€");
        System.out.println(Arrays.toString(bytes.toByteArray()));
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        System.out.println(in.readByte() + " " + in.readShort() + " " + in.readInt() + " " + in.readLong() + " "
                + in.readDouble() + " " + in.readUTF());
        System.out.println(new UUID(0x0123456789abcdefL, 0xfedcba9876543210L));
        System.out.println(Arrays.toString("a,b;c".splitWithDelimiters(",", 0)) + Arrays.toString("a,b;c".splitWithDelimiters("[,;]", 2)));
    }
}
