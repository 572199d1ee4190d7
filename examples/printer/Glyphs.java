/** Keeps the bitmaps of the letters that were drawn last. */
public class Glyphs implements Feature {
    private static final int SLOTS = 64;
    private static final int ROWS = 16;

    private static final short[] LETTERS = new short[SLOTS];
    private static final char[] BITMAPS = new char[SLOTS * ROWS];

    @Override
    public String process(byte[] job) {
        int drawn = 0;
        int dots = 0;
        for (byte value : job) {
            int letter = (value & 0xff) + 1;
            int slot = letter % SLOTS;
            if (LETTERS[slot] != letter) {
                LETTERS[slot] = (short) letter;
                drawn++;
                for (int row = 0; row < ROWS; row++) {
                    BITMAPS[slot * ROWS + row] = (char) (letter * 40_503 >> row % 8);
                }
            }
            dots += Integer.bitCount(BITMAPS[slot * ROWS + ROWS / 2]);
        }
        return drawn + " letters drawn, with " + dots + " dots on the middle row";
    }
}
