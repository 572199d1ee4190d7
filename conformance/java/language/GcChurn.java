// About 100 MB of garbage around a small, mutating, cyclic live graph whose contents and identity hashes must survive.
// stress: 500
import java.util.IdentityHashMap;
import java.util.Map;

public class GcChurn {
    static final class Node {
        byte tag;
        Node peer;
        long id;
        int[] data;
        double half;
        String name;
        long peerId;
        int identity;

        Node(long id, int size) {
            this.id = id;
            tag = (byte) id;
            half = id / 2.0;
            name = "n" + id;
            data = new int[size];
            for (int i = 0; i < size; i++) data[i] = (int) id * 31 + i;
            identity = id % 3 == 0 ? System.identityHashCode(this) : 0;
        }

        void verify() {
            boolean good = tag == (byte) id && half == id / 2.0 && name.equals("n" + id) && (peer == null || peer.id == peerId)
                && (id % 3 != 0 || identity == System.identityHashCode(this));
            for (int i = 0; i < data.length; i++) good &= data[i] == (int) id * 31 + i;
            if (!good) throw new AssertionError("node " + id + " is damaged");
        }
    }

    static int seed = 2463534;
    static byte[][] recent = new byte[8][];

    static int next(int bound) { seed ^= seed << 13; seed ^= seed >>> 17; seed ^= seed << 5; return (seed >>> 1) % bound; }

    public static void main(String[] args) {
        Node[] live = new Node[1500];
        long id = 0;
        for (int i = 0; i < live.length; i++) live[i] = new Node(id++, next(20));
        Map<Node, Long> pinned = new IdentityHashMap<>();
        for (int i = 0; i < 50; i++) pinned.put(live[i], live[i].id);
        for (int round = 0; round < 6; round++) {
            for (int step = 0; step < 8000; step++) {
                Node young = new Node(id++, next(20)), old = live[next(live.length)];
                old.peer = young;
                old.peerId = young.id;
                young.peer = old;
                young.peerId = old.id;
                if (step % 4 == 0) live[next(live.length)] = young;
                byte[] junk = recent[step & 7] = new byte[step % 2000 == 0 ? 1 << 20 : 1 + next(3000)];
                if ((junk[0] | junk[junk.length / 2] | junk[junk.length - 1]) != 0) throw new AssertionError("new array is not zeroed");
                junk[0] = junk[junk.length / 2] = junk[junk.length - 1] = -1;
            }
            if (round == 3) System.gc();
            long sum = 0;
            for (Node n : live) {
                n.verify();
                if (n.peer != null) n.peer.verify();
                sum = sum * 31 + n.id + n.peerId + n.data.length;
            }
            int found = 0;
            for (Node n : pinned.keySet()) { n.verify(); if (pinned.get(n) == n.id) found++; }
            System.out.println("round " + round + " " + sum + " pinned=" + found);
        }
    }
}
