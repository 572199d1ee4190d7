// Image processing in arrays of arrays: a 3 x 3 blur, edge detection and a histogram.
// scale: native=2400 small=12
public class Blur {
    static int seed = 0x0DDBA11;

    static int random() {
        seed = seed * 1664525 + 1013904223;
        return seed >>> 24;
    }

    static void blur(int[][] from, int[][] to, int width, int height) {
        for (int y = 1; y < height - 1; y++) {
            int[] above = from[y - 1], row = from[y], below = from[y + 1];
            for (int x = 1; x < width - 1; x++) {
                int corners = above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1];
                int sides = above[x] + below[x] + row[x - 1] + row[x + 1];
                to[y][x] = (corners + 2 * sides + 4 * row[x]) >> 4;
            }
        }
    }

    static void edges(int[][] from, byte[] to, int width, int height) {
        for (int y = 1; y < height; y++) {
            for (int x = 1; x < width; x++) {
                int slope = Math.abs(from[y][x] - from[y][x - 1]) + Math.abs(from[y][x] - from[y - 1][x]);
                to[y * width + x] = (byte) Math.min(slope, 255);
            }
        }
    }

    static int weigh(byte[] pixels, int count) {
        int[] histogram = new int[256];
        for (int i = 0; i < count; i++) histogram[pixels[i] & 0xFF]++;
        int sum = 0;
        for (int level = 0; level < 256; level++) sum = sum * 7 + histogram[level];
        return sum;
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        int width = 200 + rounds % 7, height = 150 + rounds % 5;
        int[][] image = new int[height][width], smooth = new int[height][width];
        byte[] slopes = new byte[width * height];
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            for (int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) image[y][x] = random();
            }
            blur(image, smooth, width, height);
            blur(smooth, image, width, height);
            edges(image, slopes, width, height);
            checksum = checksum * 31 + weigh(slopes, width * height);
        }
        System.out.println(checksum);
    }
}
