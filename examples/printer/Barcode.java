/** Draws the first bytes of a job as bars of Interleaved 2 of 5, into a row of dots. */
public class Barcode implements Feature {
    /** For each digit, a bit for each of its five bars that is wide. */
    private static final byte[] WIDE = {6, 17, 9, 24, 5, 20, 12, 3, 18, 10};

    private static final boolean[] ROW = new boolean[1200];

    @Override
    public String process(byte[] job) {
        int end = 0;
        int black = 0;
        for (int i = 0; i < Math.min(job.length, 30); i++) {
            int pair = (job[i] & 0xff) % 100;
            for (int element = 0; element < 10; element++) {
                boolean isBar = element % 2 == 0;
                int width = (WIDE[isBar ? pair / 10 : pair % 10] >> 4 - element / 2 & 1) == 0 ? 2 : 6;
                for (; width > 0; width--) {
                    ROW[end++] = isBar;
                    black += isBar ? 1 : 0;
                }
            }
        }
        return black + " of " + end + " dots are black";
    }
}
