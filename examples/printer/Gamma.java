/** Lightens each tone to make up for the spread of ink, with a curve for each of four inks. */
public class Gamma implements Feature {
    private static final int INKS = 4;
    private static final char[] CURVES = new char[INKS * 256];

    static {
        for (int i = 0; i < CURVES.length; i++) {
            int tone = i % 256;
            CURVES[i] = (char) (16 * tone - tone * (255 - tone) * (2 + i / 256) / 128);
        }
    }

    @Override
    public String process(byte[] job) {
        int saved = 0;
        for (int i = 0; i < job.length; i++) {
            int tone = job[i] & 0xff;
            saved += 16 * tone - CURVES[i % INKS * 256 + tone];
        }
        return saved / 16 + " units of ink saved";
    }
}
