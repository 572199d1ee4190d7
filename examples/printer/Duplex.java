/** Puts the pages of a job on both sides of its sheets. */
public class Duplex implements Feature {
    private static final int PAGE_BYTES = 14;

    /** The pages of the last job in the order that they are printed: fronts, and then backs. */
    private static final short[] ORDER = new short[500];

    /** How many sheets take so many sides. */
    public static int sheetsFor(int sides) {
        return (sides + 1) / 2;
    }

    /** How many pages a job has. */
    protected int pagesOf(byte[] job) {
        return Math.min((job.length + PAGE_BYTES - 1) / PAGE_BYTES, ORDER.length);
    }

    @Override
    public String process(byte[] job) {
        int pages = pagesOf(job);
        int sheets = sheetsFor(pages);
        for (int page = 0; page < pages; page++) {
            ORDER[page % 2 * sheets + page / 2] = (short) (page + 1);
        }
        return pages + " pages on " + sheets + " sheets, ending with page " + ORDER[pages - 1];
    }
}
