// flags: --with null-traps
/** A null reference throws at the same point, with the same values for the handler, when a fault finds it. */
public class NullTraps {
    static class Node {
        Node next;
        byte small;
        char letter;
        int number;
        long wide;
        double real;
        int[] cells;

        int weight() {
            return number;
        }
    }

    static final class Heavy extends Node {
        @Override
        int weight() {
            return 2 * number;
        }
    }

    static int progress;

    static long touch(int how, Node node, int value) {
        switch (how) {
            case 0: return node.small;
            case 1: return node.letter;
            case 2: return node.wide;
            case 3: return (long) node.real;
            case 4: return node.number = value;
            case 5: return node.number += value;
            case 6: return node.weight();
            case 7: return node.cells.length;
            case 8: return node.cells[value & 1];
            case 9: return node.number > value ? 1 : progress++;
            default: return node.next.next.number;
        }
    }

    /** The handler needs many registers, and one of them is what the faulting load would have replaced. */
    static String walk(Node node, int seed) {
        int a = seed;
        int b = seed * 3;
        long c = seed * 5L;
        double d = seed * 0.5;
        try {
            while (true) {
                progress++;
                a = node.number;
                b += a;
                c = c * 31 + b;
                d += node.real;
                node = node.next;
            }
        } catch (NullPointerException end) {
            return a + " " + b + " " + c + " " + d + " " + progress;
        }
    }

    static Node chain(int length) {
        Node first = null;
        for (int i = 1; i <= length; i++) {
            Node node = i % 2 == 0 ? new Heavy() : new Node();
            node.next = first;
            node.small = (byte) -i;
            node.letter = (char) ('a' + i);
            node.number = 7 * i;
            node.wide = 1L << 30 + i;
            node.real = i * 1.5;
            node.cells = i > 1 ? new int[] {i, -i} : null;
            first = node;
        }
        return first;
    }

    public static void main(String[] args) {
        for (int length = args.length; length < 4; length++) {
            StringBuilder row = new StringBuilder(walk(chain(length), length + 2));
            for (int how = 0; how <= 10; how++) {
                try {
                    row.append(' ').append(touch(how, chain(length), length));
                } catch (NullPointerException thrown) {
                    row.append("line").append(thrown.getStackTrace()[0].getLineNumber());
                }
            }
            System.out.println(row);
        }
    }
}
