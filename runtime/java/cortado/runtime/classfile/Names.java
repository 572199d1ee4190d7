package cortado.runtime.classfile;

/** Numbers strings from 0, in the order that they are first seen. It takes far less ROM and heap than a map. */
public final class Names {
    private String[] texts = new String[4];
    /** Open addressing, at most half full. Each holds a number plus one. */
    private int[] slots = new int[8];
    private int count;

    public String text(int number) {
        return texts[number];
    }

    /** -1 if it has not been seen. */
    public int find(String text) {
        return slots[slotOf(text)] - 1;
    }

    public int number(String text) {
        int slot = slotOf(text);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        texts[count++] = text;
        slots[slot] = count;
        if (count == texts.length) {
            grow();
        }
        return count - 1;
    }

    /** Adds a row of four 16-bit values, and tells whether it is new. */
    boolean add(int first, int second, int third, int fourth) {
        int before = count;
        return number(new String(new char[] {(char) first, (char) second, (char) third, (char) fourth})) == before;
    }

    private int slotOf(String text) {
        // Similar strings have consecutive hashes, which the golden ratio scatters.
        int slot = text.hashCode() * 0x9e3779b9 >>> 8;
        while (true) {
            slot &= slots.length - 1;
            if (slots[slot] == 0 || texts[slots[slot] - 1].equals(text)) {
                return slot;
            }
            slot++;
        }
    }

    private void grow() {
        String[] old = texts;
        texts = new String[2 * count];
        slots = new int[4 * count];
        count = 0;
        for (String text : old) {
            number(text);
        }
    }
}
