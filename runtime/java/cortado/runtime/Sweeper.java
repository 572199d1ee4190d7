package cortado.runtime;

import static cortado.runtime.LiveMap.GRANULE_SHIFT;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Turns each run of unmarked granules into a hole, and erases the marks. It reads only bitmaps and the headers of spans.
 *
 * <p>An old hole stays in use until the sweep comes to it and joins it to its dead neighbours.
 */
@Uninterruptible
final class Sweeper {
    /** A step passes at least this many pieces, so that it gets beyond the hole that the last one ended with. */
    private static final int LEAST_PIECES = 2;

    /** The first granule that this cycle has not swept. */
    private static int position;

    private Sweeper() {}

    static void begin() {
        position = 0;
    }

    static void rest() {
        position = Integer.MAX_VALUE;
    }

    /** Whether this cycle has yet to sweep a granule, so that a new object there needs a mark. */
    @Inline
    static boolean isAhead(int granule) {
        return granule >= position;
    }

    /** Tells whether the sweep has ended. */
    static boolean advance() {
        int end = Heap.granules();
        int run = position;
        int at = run;
        for (int pieces = 0; at < end && (pieces < LEAST_PIECES || Pacer.goesOn()); pieces++) {
            Pacer.spend(Pacer.PIECE);
            int marks = LiveMap.marksFrom(at);
            int spans = Holes.spansFrom(at);
            if ((marks & 1) != 0) {
                release(run, at);
                run = at += passLive(at, marks, spans);
            } else if ((spans & 1) != 0) {
                Pacer.spend(Pacer.HOLE);
                at += Holes.remove(at);
            } else {
                at = passDead(at, marks | spans, end);
            }
        }
        release(run, at);
        // The run may go on, so the next step takes up its hole again.
        position = run;
        return at == end;
    }

    /** Gives how many granules it has passed. */
    @Inline
    private static int passLive(int at, int marks, int spans) {
        if ((spans & 1) != 0) {
            LiveMap.unmark(at, 1);
            Holes.flipSpan(at);
            return ObjectHeader.sizeAt(LiveMap.addressOf(at)).shiftRight(GRANULE_SHIFT).toInt();
        }
        int count = Integer.numberOfTrailingZeros(~marks | spans);
        LiveMap.unmark(at, count);
        return count;
    }

    /** Gives the next granule that is marked, starts a span or an entry of the map, or ends the heap. */
    @Inline
    private static int passDead(int at, int stops, int end) {
        int next = stops != 0 ? at + Integer.numberOfTrailingZeros(stops) : (at | 31) + 1;
        next = next < end ? next : end;
        if (Build.GC_STRESS != 0) {
            Heap.spoil(LiveMap.addressOf(at), LiveMap.addressOf(next));
        }
        return next;
    }

    @Inline
    private static void release(int from, int to) {
        if (from < to) {
            Pacer.spend(Pacer.HOLE);
            Holes.add(from, to - from);
        }
    }
}
