import cortado.hardware.FixedBuffer;
import cortado.modules.Modules;

/** Prints a board's free RAM at the start, and after 1,000 rounds of loading and releasing its modules in turn. */
public class Gauge {
    public static void main(String[] args) {
        System.out.println(largestBuffer());
        String[] names = Modules.list();
        for (int round = 0; round < 1000 && names.length > 0; round++) {
            Modules.load(names[round % names.length]);
            if (!Modules.release(names[round % names.length])) {
                throw new AssertionError();
            }
        }
        System.out.println(largestBuffer());
    }

    private static int largestBuffer() {
        int size = 0;
        for (int step = 1 << 26; step > 0; step >>= 1) {
            try (FixedBuffer buffer = new FixedBuffer(size + step)) {
                size = buffer.size();
            } catch (OutOfMemoryError tooLarge) {
                continue;
            }
        }
        return size;
    }
}
