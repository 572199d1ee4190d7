// Deflater and Inflater on random calls: every level and strategy, flushes, dictionaries, tiny buffers and damaged
// streams. The compressed bytes must be zlib's. An argument sets the number of rounds.
// stress: no
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

public class ZlibStreams {
    static SplittableRandom random;

    static int size(int bits) {
        return 1 + random.nextInt(1 << random.nextInt(bits + 1));
    }

    static byte[] data(int length) {
        byte[] bytes = new byte[length];
        int alphabet = size(8);
        int matchOdds = size(9);
        boolean skewed = random.nextBoolean();
        for (int i = 0; i < length; ) {
            if (i > 0 && random.nextInt(matchOdds) == 0) {
                int distance = Math.min(i, size(16));
                for (int end = Math.min(length, i + size(9)); i < end; i++) bytes[i] = bytes[i - distance];
            }
            if (i < length) bytes[i++] = (byte) (random.nextInt(alphabet) + (skewed ? 15 * Long.numberOfTrailingZeros(random.nextLong()) : 0));
        }
        return bytes;
    }

    static ByteBuffer direct(byte[] bytes, int offset, int count) {
        return ByteBuffer.allocateDirect(count).put(bytes, offset, count).flip();
    }

    static byte[] compress(byte[] data, byte[] dictionary, boolean raw) {
        Deflater deflater = new Deflater(random.nextInt(-1, 10), raw);
        if (random.nextInt(4) == 0) deflater.setStrategy(random.nextInt(3));
        if (dictionary != null) deflater.setDictionary(dictionary);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        byte[] room = new byte[6 + size(17)];
        boolean restless = random.nextInt(3) == 0;
        for (int offset = 0, count; offset < data.length; offset += count) {
            count = Math.min(data.length - offset, size(17));
            if (random.nextInt(8) == 0) deflater.setInput(direct(data, offset, count));
            else deflater.setInput(data, offset, count);
            if (restless && random.nextInt(6) == 0) deflater.setLevel(random.nextInt(10));
            if (restless && random.nextInt(12) == 0) deflater.setStrategy(random.nextInt(3));
            int flush = restless && random.nextInt(4) == 0 ? random.nextInt(2, 4) : 0;
            for (int written = room.length; written == room.length || !deflater.needsInput(); packed.write(room, 0, written)) {
                written = deflater.deflate(room, 0, room.length, flush);
            }
        }
        deflater.finish();
        while (!deflater.finished()) packed.write(room, 0, deflater.deflate(ByteBuffer.wrap(room, 0, Math.min(room.length, size(17)))));
        System.out.print(deflater.getBytesRead() + " " + deflater.getBytesWritten() + " " + deflater.getAdler());
        deflater.end();
        return packed.toByteArray();
    }

    static String expand(byte[] packed, byte[] dictionary, boolean raw, long seed) {
        random = new SplittableRandom(seed);
        Inflater inflater = new Inflater(raw);
        if (raw && dictionary != null) inflater.setDictionary(dictionary);
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        byte[] room = new byte[size(17)];
        try {
            for (int offset = 0; !inflater.finished(); ) {
                int written = inflater.inflate(room);
                plain.write(room, 0, written);
                if (inflater.needsDictionary()) {
                    inflater.setDictionary(dictionary == null ? packed : dictionary);
                } else if (written == 0 && !inflater.finished()) {
                    if (offset == packed.length) return "cut short at " + plain.size();
                    int count = Math.min(packed.length - offset, size(16));
                    if (random.nextInt(8) == 0) inflater.setInput(direct(packed, offset, count));
                    else inflater.setInput(packed, offset, count);
                    offset += count;
                }
            }
            return Arrays.hashCode(plain.toByteArray()) + " from " + inflater.getBytesRead();
        } catch (DataFormatException | IllegalArgumentException fault) {
            return fault.getMessage() + " at " + inflater.getBytesWritten();
        } finally {
            inflater.end();
        }
    }

    public static void main(String[] args) {
        for (int round = 0, rounds = args.length > 0 ? Integer.parseInt(args[0]) : 120; round < rounds; round++) {
            random = new SplittableRandom(round);
            byte[] data = data(round % 4 == 0 ? random.nextInt(200_000) : size(15) - 1);
            byte[] dictionary = random.nextInt(4) == 0 ? Arrays.copyOf(data, size(16)) : null;
            boolean raw = random.nextBoolean();
            byte[] packed = compress(data, dictionary, raw);
            String back = expand(Arrays.copyOf(packed, packed.length + 20), dictionary, raw, round);
            System.out.print(" " + Arrays.hashCode(packed) + " " + back.equals(Arrays.hashCode(data) + " from " + packed.length));
            for (int damage = 0; damage < 3; damage++) {
                random = new SplittableRandom(3 * round + damage);
                byte[] damaged = packed.clone();
                damaged[(size(10) - 1) % damaged.length] ^= (byte) size(8);
                System.out.print(", " + expand(damaged, dictionary, raw, damage));
            }
            System.out.println();
        }
    }
}
