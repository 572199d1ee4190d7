// Compression: finds repeats through chains of hashes, then expands the result again.
// scale: native=500 small=4
import java.util.Arrays;

public class Lz77 {
    static final int SHORTEST = 4, LONGEST = 130, WINDOW = 8192, TRIES = 16, BUCKETS = 4096;
    static int seed = 0x12345;

    static int random(int bound) {
        seed = seed * 1664525 + 1013904223;
        return (seed >>> 8) % bound;
    }

    static int hash(byte[] text, int at) {
        return (text[at] << 16 | text[at + 1] << 8 | text[at + 2]) * 0x1E35A7BD >>> 20;
    }

    static int matchLength(byte[] text, int earlier, int at, int limit) {
        int length = 0;
        while (length < limit && text[earlier + length] == text[at + length]) length++;
        return length;
    }

    // A literal is its own byte, below 128. A repeat is its length and two bytes of distance.
    static int compress(byte[] text, int size, byte[] out, int[] latest, int[] previous) {
        Arrays.fill(latest, -1);
        int written = 0;
        for (int at = 0; at < size; ) {
            int best = 0, distance = 0;
            if (size - at >= SHORTEST) {
                int bucket = hash(text, at), earlier = latest[bucket], limit = Math.min(LONGEST, size - at);
                previous[at] = earlier;
                latest[bucket] = at;
                for (int tries = TRIES; tries > 0 && earlier >= 0 && at - earlier < WINDOW; tries--) {
                    int length = matchLength(text, earlier, at, limit);
                    if (length > best) {
                        best = length;
                        distance = at - earlier;
                    }
                    earlier = previous[earlier];
                }
            }
            if (best < SHORTEST) {
                out[written++] = text[at++];
            } else {
                out[written++] = (byte) (128 + best - SHORTEST);
                out[written++] = (byte) (distance >> 8);
                out[written++] = (byte) distance;
                at += best;
            }
        }
        return written;
    }

    static int expand(byte[] packed, int size, byte[] out) {
        int written = 0;
        for (int at = 0; at < size; ) {
            int code = packed[at++] & 0xFF;
            if (code < 128) {
                out[written++] = (byte) code;
                continue;
            }
            int from = written - (packed[at] << 8 | packed[at + 1] & 0xFF);
            at += 2;
            for (int left = code - 128 + SHORTEST; left > 0; left--) out[written++] = out[from++];
        }
        return written;
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        int size = 60000 + rounds % 11;
        byte[] text = new byte[size], packed = new byte[size], restored = new byte[size];
        int[] latest = new int[BUCKETS], previous = new int[size];
        for (int i = 0; i < size; ) {
            int from = i < 100 || random(3) == 0 ? -1 : i - 1 - random(Math.min(i, 4000));
            for (int left = 1 + random(12); left > 0 && i < size; left--) {
                text[i++] = from < 0 ? (byte) ('a' + random(8)) : text[from++];
            }
        }
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            text[random(size)] = (byte) ('a' + random(26));
            int packedSize = compress(text, size, packed, latest, previous);
            int restoredSize = expand(packed, packedSize, restored);
            checksum = checksum * 31 + packedSize;
            for (int i = 0; i < restoredSize; i++) checksum += restored[i] ^ i;
        }
        System.out.println(checksum);
    }
}
