package cortado.runtime.verify;

/** A set of the numbers below some bound: offsets in code, or slots of locals. */
final class Bits {
    private final int[] words;

    Bits(int bound) {
        words = new int[bound + 31 >> 5];
    }

    boolean has(int number) {
        return (words[number >> 5] & 1 << number) != 0;
    }

    /** Tells whether it is new. */
    boolean add(int number) {
        boolean isNew = !has(number);
        words[number >> 5] |= 1 << number;
        return isNew;
    }

    /** Adds a set with the same bound, and tells whether anything was new. */
    boolean addAll(Bits other) {
        int added = 0;
        for (int i = 0; i < words.length; i++) {
            added |= other.words[i] & ~words[i];
            words[i] |= other.words[i];
        }
        return added != 0;
    }

    Bits copy() {
        Bits copy = new Bits(words.length << 5);
        copy.addAll(this);
        return copy;
    }

    int wordCount() {
        return words.length;
    }
}
