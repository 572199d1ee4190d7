/** Makes far more garbage than a heap of 256 bytes holds, around a few live objects. */
public class ShortLists {
    private record Node(Node next, int value) {}

    public static void main(String[] args) {
        Node list = null;
        int sum = 0;
        for (int i = 0; i < 4000; i++) {
            list = new Node(i % 4 == 0 ? null : list, i);
            for (Node node = list; node != null; node = node.next) {
                sum += node.value;
            }
        }
        System.out.println(sum == 19_990_000 ? "whole" : "damaged");
    }
}
