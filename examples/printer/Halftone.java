/** Turns tones into dots, and passes each one's error on to the right and to the next row. */
public class Halftone implements Feature {
    private static final int ROWS = 8;
    private static final short[] ERRORS = new short[1024];

    @Override
    public String process(byte[] job) {
        int dots = 0;
        for (int row = 0; row < ROWS; row++) {
            int carried = 0;
            for (int x = 0; x < Math.min(job.length, ERRORS.length); x++) {
                int tone = (job[x] & 0xff) + carried + ERRORS[x];
                int error = tone < 128 ? tone : tone - 255;
                dots += tone < 128 ? 0 : 1;
                carried = error / 2;
                ERRORS[x] = (short) (error - carried);
            }
        }
        return dots + " dots";
    }
}
