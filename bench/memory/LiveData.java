// Keeps so many nodes, in trees of one shape, and collects the whole heap five times.
public class LiveData {
    static final int TREE_SIZE = 100_000;

    record Node(Node left, Node right) {
        static Node of(int size) {
            return size == 0 ? null : new Node(of(size / 2), of((size - 1) / 2));
        }

        static int size(Node node) {
            return node == null ? 0 : 1 + size(node.left) + size(node.right);
        }
    }

    public static void main(String[] args) {
        Node[] trees = new Node[Integer.parseInt(args[0]) / TREE_SIZE];
        for (int index = 0; index < trees.length; index++) {
            trees[index] = Node.of(TREE_SIZE);
        }
        for (int turn = 0; turn < 5; turn++) {
            System.gc();
        }
        int nodes = 0;
        for (Node tree : trees) {
            nodes += Node.size(tree);
        }
        System.out.println(nodes);
    }
}
