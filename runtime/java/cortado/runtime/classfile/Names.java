package cortado.runtime.classfile;

/** Numbers strings from 0, in the order that they are first seen. It takes far less ROM and heap than a map. */
public final class Names {
    private String[] texts;
    /** Open addressing, at most half full. Each holds a number plus one. */
    private int[] slots;
    private int count;

    public Names() {
        this(4);
    }

    private Names(int room) {
        texts = new String[room];
        slots = new int[2 * room];
    }

    public String text(int number) {
        return texts[number];
    }

    /** -1 if it has not been seen. */
    public int find(String text) {
        return slots[slotOf(text)] - 1;
    }

    public int number(String text) {
        if (count == texts.length) {
            grow();
        }
        int slot = slotOf(text);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        texts[count++] = text;
        slots[slot] = count;
        return count - 1;
    }

    /** Adds a row of four 16-bit values, and tells whether it is new. */
    boolean add(int first, int second, int third, int fourth) {
        int before = count;
        char[] row = {(char) first, (char) second, (char) third, (char) fourth};
        return number(new String(row, 0, row.length)) == before;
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

    /** If the heap or the stack runs out, nothing has changed. */
    private void grow() {
        Names larger = new Names(2 * count);
        for (String text : texts) {
            larger.number(text);
        }
        texts = larger.texts;
        slots = larger.slots;
    }
}
