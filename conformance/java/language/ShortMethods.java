// Pins down what a compiler must keep when it inlines short methods, keeps locals in registers and drops checks.
public class ShortMethods {
    static class Node {
        Node next;
        Node[] children;
        int value;
        long weight;

        Node(Node next, int value) {
            this.next = next;
            this.value = value;
            weight = value * 0x100000001L;
        }

        int get() { return value; }
        long scaled(long by) { return by < 0 ? -weight : weight * by; }
        double half(double least) { return value / 2.0 < least ? least : value / 2.0; }
        Node or(Node other) { return next != null ? next : other; }
        void bump(int by) { if (by > 0) value += by; else if (by < -5) value = 0; }
    }

    static class Twice extends Node {
        Twice(Node next, int value) { super(next, value); }
        int get() { return 2 * value; }
        long scaled(long by) { return 7; }
        Node or(Node other) { return null; }
    }

    static class Plain extends Node {
        Plain(Node next, int value) { super(next, value); }
    }

    static Broken escaped;
    static Runnable escapedLambda;

    static class Broken {
        static int count = 5;

        static {
            escaped = new Broken();
            escapedLambda = () -> count++;
            if (escaped.count() == 5) throw new IllegalStateException();
        }

        int count() { return count; }
    }

    static final int[] ABSENT = null;

    // A local that was checked is then assigned from itself.
    static int walk(Node node, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += node.value;
            node = node.next;
            sum += node.value;
        }
        return sum;
    }

    static int descend(Node node) {
        int sum = 0;
        for (int i = 0; i < 2; i++) {
            sum += node.value;
            node = node.children[0];
            sum += node.value;
            node = far(node);
            sum += node.value;
        }
        return sum;
    }

    static Node far(Node node) {
        for (int i = 0; i < 2 && node != null; i++) node = node.next;
        return node;
    }

    static int clamp(int x, int low, int high) {
        if (x < low) x = low;
        return x > high ? high : x;
    }

    static long pick(boolean first, long a, long b) { return first ? a : b; }
    static float sign(float x) { return x > 0 ? 1f : x < 0 ? -1f : x; }
    static int nested(int x) { return clamp(x, -3, 3) + (x > 0 ? clamp(x * x, 2, x + 5) : 9); }
    static int refuse(int x) { throw new IllegalArgumentException(); }
    static int positive(int x) { return x > 0 ? x : refuse(x); }
    static int valueOr(Node node, int other) { return node == null ? other : node.value; }

    static int name(int x) {
        switch (x) {
            case 70000: return 1;
            case 1: return 70000;
            default: return x;
        }
    }

    // Operands of every kind wait on the stack while the paths of a call part and meet.
    static long mixed(Node[] nodes) {
        long sum = 0;
        for (int i = -7; i < 8; i++) {
            Node node = nodes[(i + 9) % nodes.length];
            int x = i;
            sum = sum * 31 + (x + x * 3 + clamp(x++, -2, 4) * x - nested(x) + node.get() * name(x));
            sum += sum / 3 + pick(i > 0, sum, node.scaled(i)) - node.scaled(pick(i % 2 == 0, -1, 1L << 33));
            sum += (long) (i * 0.25 + node.half(i) * (1.5f + sign(i)) + node.half(2.5));
            sum += valueOr(node.or(nodes[0]), -1) + valueOr(node.or(null), x) + valueOr(null, 4);
            node.bump(i);
            try {
                sum += x + positive(i);
            } catch (IllegalArgumentException e) {
                sum ^= x;
            }
        }
        return sum;
    }

    static void divide(int x) {
        System.out.println(x / 2 + " " + x % 2 + " " + x / 3 + " " + x % 3 + " " + x / 7 + " " + x % 7 + " " + x / 64
                + " " + x % 64 + " " + x / 1000 + " " + x % 641 + " " + x / (1 << 30) + " " + x % (1 << 30) + " "
                + x / Integer.MAX_VALUE + " " + x % 1073741825 + " " + x / -4 + " " + x / -1 + " " + x * 8 + " "
                + x * 16L + " " + Math.abs(x) + " " + Math.min(x, 5) + " " + Math.max(-5, x) + " " + Math.max(x, x));
    }

    static int extremes(int[] values) {
        int least = 0, most = 0;
        for (int value : values) {
            least = Math.min(value, least);
            most = Math.max(most, value);
        }
        return least / 5 + most / 3;
    }

    static void attempt(Runnable action) {
        try {
            action.run();
            System.out.println("done");
        } catch (RuntimeException | Error e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        Node chain = new Node(new Node(new Node(null, 3), 2), 1);
        System.out.println(walk(chain, 2));
        attempt(() -> walk(chain, 3));
        chain.children = new Node[1];
        attempt(() -> descend(chain));
        chain.children[0] = chain.next;
        attempt(() -> descend(chain));
        attempt(() -> System.out.println(ABSENT.length));
        attempt(() -> new Broken());
        attempt(() -> escaped.count());
        attempt(escapedLambda);
        System.out.println(mixed(new Node[] {chain, new Twice(chain, 11), new Plain(null, -4), new Node(null, 9)}));
        attempt(() -> mixed(new Node[] {chain, null}));
        int[] values = {0, 1, -1, 6, -7, 63, -64, -65, 1000, 123456789, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (int value : values) divide(value);
        System.out.println(extremes(values));
    }
}
