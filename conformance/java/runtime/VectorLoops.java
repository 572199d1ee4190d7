// Loops that may run as vectors: every length around a vector's, overlapping arrays, and checks that fail part-way.
import java.util.Arrays;

public class VectorLoops {
    static long digest;
    static int seed = 1;

    static int random() { return seed = seed * 1664525 + 1013904223; }
    static void note(long value) { digest = digest * 1_000_003 + value; }

    static void blend(int[] to, int at, int[] from, int start, int count, int gain) {
        for (int i = 0; i < count; i++) to[at + i] = from[start + i] * gain + (to[at + i] >> 3) ^ i;
    }

    static void mask(byte[] to, int at, byte[] from, int count, int key) {
        for (int i = 0; i < count; i++) to[at + i] = (byte) (from[i] + key ^ 0x5a);
    }

    static void widen(char[] to, byte[] from, int count) {
        for (int i = 0; i < count; i++) to[i] = (char) (from[i] & 0xff);
    }

    static void narrow(byte[] to, int[] from, int count) {
        for (int i = 0; i < count; i++) to[i] = (byte) (from[i] >>> 13);
    }

    static void scale(double[] to, float[] floats, int[] ints, int count, double factor) {
        for (int i = 0; i < count; i++) to[i] = Math.sqrt(Math.abs(floats[i] * factor)) - ints[i] / factor;
    }

    static long totals(int[] values, int count) {
        long sum = 7;
        int largest = Integer.MIN_VALUE, parity = 5;
        for (int i = 0; i < count; i++) sum += values[i];
        for (int i = 0; i < count; i++) {
            largest = Math.max(largest, values[i]);
            parity ^= values[i];
        }
        return sum * 31 + largest - parity;
    }

    static int hash(int[] values, int count, int factor) {
        int hash = count;
        for (int i = 0; i < count; i++) hash = hash * factor - values[i] + (i & factor);
        return hash;
    }

    static int find(byte[] bytes, int count, int wanted) {
        for (int i = 0; i < count; i++) if (bytes[i] == wanted) return i;
        return -1;
    }

    static int common(char[] text, int first, int second, int limit) {
        int length = 0;
        while (length < limit && text[first + length] == text[second + length]) length++;
        return length;
    }

    static void attempt(Runnable loop) {
        try {
            loop.run();
        } catch (ArrayIndexOutOfBoundsException failure) {
            note(-1);
        }
    }

    static void withLength(int count) {
        int[] ints = new int[150], others = new int[140];
        byte[] bytes = new byte[150], zeros = new byte[145];
        char[] chars = new char[150], same = new char[150];
        float[] floats = new float[150];
        double[] doubles = new double[147];
        for (int i = 0; i < ints.length; i++) {
            floats[i] = bytes[i] = (byte) ((ints[i] = random()) >> 20);
        }
        for (int distance : new int[] {0, 1, 7, 8, 31, 32}) {
            attempt(() -> blend(ints, distance, ints, 0, count, 3));
            attempt(() -> blend(ints, 0, ints, distance, count, -5));
            attempt(() -> mask(bytes, distance, bytes, count, count));
        }
        attempt(() -> blend(others, 3, ints, 1, count, count));
        attempt(() -> widen(chars, bytes, count));
        attempt(() -> narrow(bytes, ints, count));
        attempt(() -> scale(doubles, floats, ints, count, 1.5));
        attempt(() -> note(totals(others, count)));
        for (int factor : new int[] {31, 6, -1}) attempt(() -> note(hash(others, count, factor)));
        note(new String(chars, 0, count % 150).hashCode() + new String(chars, 0, count % 150).concat("\u20ac").hashCode());
        zeros[count * 7 % zeros.length] = -3;
        for (int wanted : new int[] {-3, 253, 1}) attempt(() -> note(find(zeros, count, wanted)));
        same[count * 5 % same.length] = 0x100;
        attempt(() -> note(common(same, 0, 9, count)));
        String text = "a".repeat(count), other = text + "b" + text;
        note(other.indexOf('b') + 3 * other.compareTo(text + "c" + text) + (other.equals(text + "b" + text) ? 1000 : 0));
        note(Arrays.mismatch(zeros, new byte[count]));
        for (Object array : new Object[] {ints, others, bytes, chars, doubles}) note(Arrays.deepHashCode(new Object[] {array}));
    }

    public static void main(String[] args) {
        for (int count = 0; count < 160; count++) {
            withLength(count);
            if (count % 16 == 15) System.out.println(count + " " + digest);
        }
    }
}
