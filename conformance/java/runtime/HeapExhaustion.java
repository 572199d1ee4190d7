// A full heap throws OutOfMemoryError where it happens, and the program goes on once it lets go.
// flags: --heap 24m
// java: -Xmx24m
// stress: no
public class HeapExhaustion {
    static final class Link {
        final Link previous;
        final long[] payload;

        Link(Link previous, int size) {
            this.previous = previous;
            payload = new long[size];
        }
    }

    static Link kept;

    static boolean fill(int size) {
        int links = 0;
        try {
            for (; ; links++) kept = new Link(kept, size);
        } catch (OutOfMemoryError e) {
            int counted = 0;
            for (; kept != null; kept = kept.previous) counted += kept.payload.length == size ? 1 : 0;
            return counted == links && links > 0;
        }
    }

    public static void main(String[] args) {
        for (int size : new int[] {0, 3, 1000, 300_000}) System.out.println(size + " " + fill(size));
        for (int length : new int[] {1 << 24, 1 << 28, 1 << 29, Integer.MAX_VALUE - 8, Integer.MAX_VALUE}) {
            try {
                System.out.println(new long[length].length);
            } catch (OutOfMemoryError e) {
                System.out.println(length + " " + e.getMessage());
            }
        }
    }
}
