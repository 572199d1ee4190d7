// An initialiser that could tell when it runs must run at its first use, though others run at build time.
public class InitializerOrder {
    static int counter = 1;
    static final int[] TABLE = {1, 2, 3};
    static final Box BOX = new Box();
    static final StringBuilder LOG = new StringBuilder("log");

    static final class Box { int value = 5; }

    static class ReadsStatic { static final int SEEN = counter; }
    static class ReadsElement { static final int SEEN = TABLE[1]; }
    static class ReadsField { static final int SEEN = BOX.value; }
    static class ReadsBuilder { static final String SEEN = LOG.toString(); }
    static class ClonesArray { static final int[] SEEN = TABLE.clone(); }
    static class CopiesArray {
        static final int[] SEEN = new int[3];
        static { System.arraycopy(TABLE, 0, SEEN, 0, 3); }
    }
    static class WritesStatic { static int unused = counter = 100; }
    static class WritesElement { static int unused = TABLE[0] = 50; }
    static class ThroughAnother { static final int SEEN = ReadsLater.SEEN + 1; }
    static class ReadsLater { static final int SEEN = counter; }
    static class ReadsOutput { static final Object SEEN = System.out; }

    static class Left { static final int VALUE = Right.VALUE + 1; }
    static class Right { static final int VALUE = Left.VALUE + 10; }
    static class Parent { static final int VALUE = Child.value + 1; }
    static class Child extends Parent { static int value = 7; static final int PARENT = VALUE; }

    static class Large { static final long[] SQUARES = new long[1 << 20]; static { SQUARES[1000] = 1_000_000; } }
    static class Slow { static final int SUM; static { int sum = 0; for (int i = 0; i < 20_000_000; i++) sum += i; SUM = sum; } }
    static class Catches { static final int VALUE; static { int v; try { v = TABLE.length / (TABLE.length - 3); } catch (ArithmeticException e) { v = -1; } VALUE = v; } }

    static class Graph {
        static final Object[] NODES = new Object[3];
        static final int HASH = System.identityHashCode(NODES);
        static final String BUILT = new String(new char[] {'\u20ac', 'x'});
        static { NODES[0] = NODES; NODES[1] = "literal"; }
    }

    public static void main(String[] args) {
        counter = 2;
        TABLE[1] = 20;
        BOX.value = 6;
        LOG.append('!');
        System.out.println(ReadsStatic.SEEN + " " + ReadsElement.SEEN + " " + ReadsField.SEEN + " " + ReadsBuilder.SEEN);
        System.out.println(ClonesArray.SEEN[1] + " " + CopiesArray.SEEN[1] + " " + ThroughAnother.SEEN);
        System.out.println(counter + " " + TABLE[0]);
        System.out.println(WritesStatic.unused + WritesElement.unused + " " + counter + " " + TABLE[0]);
        System.out.println(Right.VALUE + " " + Left.VALUE + " " + Child.PARENT + " " + Parent.VALUE);
        System.out.println(Large.SQUARES[1000] + " " + Slow.SUM + " " + Catches.VALUE);

        Graph.NODES[2] = new int[] {42};
        System.gc();
        System.out.println((Graph.NODES[0] == Graph.NODES) + " " + (Graph.NODES[1] == "literal") + " " + ((int[]) Graph.NODES[2])[0]);
        System.out.println((Graph.HASH == Graph.NODES.hashCode()) + " " + Graph.BUILT.hashCode() + " " + (Graph.BUILT == "\u20acx"));

        java.io.PrintStream original = System.out;
        System.setOut(System.err);
        original.println(ReadsOutput.SEEN == System.err);
    }
}
