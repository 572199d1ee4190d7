/** The modules of both {@link Gear} and {@link Belt} carry it. */
class Tally {
    private static int count;

    static synchronized int next() {
        return ++count;
    }
}
