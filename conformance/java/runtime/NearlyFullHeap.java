// The compacting collector goes on while live data fills nine tenths of the heap.
// flags: --gc compact --heap 10000000
// stress: no
public class NearlyFullHeap {
    public static void main(String[] args) {
        byte[][] live = new byte[9000][];
        long sum = 0;
        for (int turn = 0; turn < 5 * live.length; turn++) {
            int slot = turn < live.length ? turn : (int) (turn * 7919L % live.length);
            if (live[slot] != null) sum += live[slot][999];
            live[slot] = new byte[1000];
            live[slot][999] = (byte) turn;
        }
        System.out.println(sum);
    }
}
