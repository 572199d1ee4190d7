/** The host names this, and never defines it. */
class Absent {
    static int count;
}
