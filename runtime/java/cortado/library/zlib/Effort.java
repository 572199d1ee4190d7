package cortado.library.zlib;

/** How hard a level of compression looks for matches. The numbers are zlib's. */
final class Effort {
    static final Effort[] OF_LEVEL = {
        new Effort(0, 0, 0, 0),
        new Effort(4, 4, 8, 4),
        new Effort(4, 5, 16, 8),
        new Effort(4, 6, 32, 32),
        new Effort(4, 4, 16, 16),
        new Effort(8, 16, 32, 32),
        new Effort(8, 16, 128, 128),
        new Effort(8, 32, 128, 256),
        new Effort(32, 128, 258, 1024),
        new Effort(32, 258, 258, 4096),
    };

    /** With a match this long in hand, the search for a better one is shorter. */
    final int good;

    /**
     * A lazy search does not try to better a match this long. A greedy one does not hash the inside of a longer one.
     */
    final int patience;

    /** A match this long ends a search. */
    final int enough;

    final int tries;

    private Effort(int good, int patience, int enough, int tries) {
        this.good = good;
        this.patience = patience;
        this.enough = enough;
        this.tries = tries;
    }
}
