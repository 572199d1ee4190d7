// Takes and releases a lock that no other thread wants, in a program that has threads.
public class Locking {
    static final Locking SHARED = new Locking();

    private long total;

    synchronized void add(int amount) {
        total += amount;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> SHARED.add(1));
        other.start();
        other.join();
        Locking[] counters = {SHARED, new Locking()};
        // Two locks in turn, so that no compiler can merge one exit with the next entry.
        for (int turn = Integer.parseInt(args[0]); turn > 0; turn--) {
            counters[turn & 1].add(turn);
        }
        System.out.println(SHARED.total);
    }
}
