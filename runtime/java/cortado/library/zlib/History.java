package cortado.library.zlib;

import static cortado.library.zlib.Format.LONGEST_MATCH;
import static cortado.library.zlib.Format.SHORTEST_MATCH;
import static cortado.library.zlib.Format.WINDOW;

import java.util.Arrays;
import java.util.zip.Adler32;

/**
 * The input that a compressor has seen and is about to see, with hash chains to find matches in it.
 *
 * <p>It holds two windows, and drops the older one when the position nears the end. Position 0 ends a chain.
 */
final class History {
    /** With so many bytes ahead, no decision depends on what comes after them. */
    static final int ENOUGH_AHEAD = LONGEST_MATCH + SHORTEST_MATCH + 1;

    private static final int FARTHEST = WINDOW - ENOUGH_AHEAD;
    private static final int HASHES = 1 << 15;

    final byte[] bytes = new byte[2 * WINDOW];
    private final char[] newestWithHash = new char[HASHES];
    private final char[] older = new char[WINDOW];

    /** Null while input is not to be summed. */
    Adler32 checksum;

    int position;
    int ahead;
    int blockStart;

    /** How many bytes before the position are not in the chains yet. */
    int unhashed;

    /** Where the last match that was found starts. */
    int matchStart;

    /** How often it has slid without the chains, which storing does not need. */
    private int slidesOwed;

    void clear() {
        forgetChains();
        position = ahead = blockStart = unhashed = 0;
    }

    void forgetChains() {
        Arrays.fill(newestWithHash, (char) 0);
        slidesOwed = 0;
    }

    /** Reads input until enough is ahead, or there is no more. */
    void fill(Span input) {
        do {
            if (position >= WINDOW + FARTHEST) {
                slide();
                settleChains();
            }
            if (input.remaining() == 0) {
                return;
            }
            int count = Math.min(input.remaining(), bytes.length - position - ahead);
            read(input, bytes, position + ahead, count);
            for (ahead += count; unhashed > 0 && ahead + unhashed >= SHORTEST_MATCH; unhashed--) {
                link(position - unhashed);
            }
        } while (ahead < ENOUGH_AHEAD && input.remaining() > 0);
    }

    void read(Span input, byte[] target, int offset, int count) {
        input.read(target, offset, count);
        if (checksum != null) {
            checksum.update(target, offset, count);
        }
    }

    void slide() {
        System.arraycopy(bytes, WINDOW, bytes, 0, position + ahead - WINDOW);
        position -= WINDOW;
        blockStart -= WINDOW;
        matchStart -= WINDOW;
        unhashed = Math.min(unhashed, position);
        slidesOwed = Math.min(slidesOwed + 1, 2);
    }

    /** Makes the chains agree with the bytes again. */
    void settleChains() {
        if (slidesOwed == 1) {
            slideLinks(newestWithHash);
            slideLinks(older);
        } else if (slidesOwed > 1) {
            forgetChains();
        }
        slidesOwed = 0;
    }

    /** Moves past bytes that were put at the position, and leaves their hashing for later. */
    void passUnhashed(int count) {
        position += count;
        unhashed = Math.min(unhashed + count, WINDOW);
    }

    void advance(int count) {
        position += count;
        ahead -= count;
    }

    /** Adds the three bytes at a place to their chain. Gives the last place before it with the same hash. */
    int link(int place) {
        int hash = (bytes[place] << 10 ^ (bytes[place + 1] & 0xff) << 5 ^ bytes[place + 2] & 0xff) & HASHES - 1;
        int previous = older[place & WINDOW - 1] = newestWithHash[hash];
        newestWithHash[hash] = (char) place;
        return previous;
    }

    /** Links the position. Gives the first place to try for a match; 0 if there is none. */
    int firstCandidate() {
        int candidate = ahead >= SHORTEST_MATCH ? link(position) : 0;
        return position - candidate <= FARTHEST ? candidate : 0;
    }

    /** The length of the longest match along a chain, or {@code best} if none is longer. */
    int longestMatch(int candidate, int best, Effort effort) {
        byte[] bytes = this.bytes;
        int here = position;
        int oldest = Math.max(here - FARTHEST, 0);
        int enough = Math.min(effort.enough, ahead);
        int tries = best >= effort.good ? effort.tries / 4 : effort.tries;
        do {
            if (bytes[candidate + best] == bytes[here + best]
                    && bytes[candidate + best - 1] == bytes[here + best - 1]) {
                int length = 0;
                while (length < LONGEST_MATCH && bytes[candidate + length] == bytes[here + length]) {
                    length++;
                }
                if (length > best && length >= SHORTEST_MATCH) {
                    matchStart = candidate;
                    best = length;
                    if (length >= enough) {
                        break;
                    }
                }
            }
            candidate = older[candidate & WINDOW - 1];
        } while (candidate > oldest && --tries > 0);
        return Math.min(best, ahead);
    }

    private static void slideLinks(char[] links) {
        for (int i = 0; i < links.length; i++) {
            links[i] = (char) Math.max(links[i] - WINDOW, 0);
        }
    }
}
