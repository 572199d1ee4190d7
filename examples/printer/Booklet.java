/** Puts two pages on each side, so that the folded stack reads in order. Its module uses that of {@link Duplex}. */
public class Booklet extends Duplex {
    private static final short[] SIDES = new short[500];

    @Override
    public String process(byte[] job) {
        int sheets = sheetsFor((pagesOf(job) + 1) / 2);
        for (int side = 0; side < 2 * sheets; side++) {
            SIDES[2 * side + side % 2] = (short) (4 * sheets - side);
            SIDES[2 * side + 1 - side % 2] = (short) (side + 1);
        }
        return sheets + " sheets, with pages " + SIDES[0] + " and " + SIDES[1] + " outside";
    }
}
