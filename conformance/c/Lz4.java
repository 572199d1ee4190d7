import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;

/** Debian's lz4-java, which holds critical arrays and direct buffers. */
public class Lz4 {
    public static void main(String[] arguments) {
        LZ4Factory factory = LZ4Factory.nativeInstance();
        byte[] text = "a line that comes again and again\n".repeat(3000).getBytes();
        byte[] packed = factory.highCompressor().compress(text);
        ByteBuffer direct = ByteBuffer.allocateDirect(text.length);
        factory.safeDecompressor().decompress(ByteBuffer.wrap(packed), direct);
        System.out.println(factory + " " + packed.length + " " + direct.flip().equals(ByteBuffer.wrap(text)));
        System.out.println(Arrays.equals(factory.fastDecompressor().decompress(packed, text.length), text));
        System.out.println(XXHashFactory.nativeInstance().hash64().hash(text, 0, text.length, 1));
    }
}
