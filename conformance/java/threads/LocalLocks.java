import java.util.Vector;

/** The locks of objects that stay with their maker can go. Those that another thread or a question can see must not. */
public class LocalLocks {
    static volatile Counter shared;

    static final class Counter {
        int count;

        synchronized Counter add(int amount) {
            if (amount < 0) {
                throw new IllegalArgumentException("by " + amount);
            }
            count += amount;
            return this;
        }
    }

    static int confined(int amount) {
        Counter counter = new Counter();
        try {
            synchronized (counter) {
                counter.add(1).add(amount);
            }
        } catch (IllegalArgumentException refused) {
            counter.add(100);
        }
        return counter.count;
    }

    static String library(int count) {
        StringBuffer text = new StringBuffer();
        Vector<Integer> numbers = new Vector<>(1);
        for (int i = 0; i < count; i++) {
            numbers.add(i * i);
            text.append(numbers.get(i / 2)).append(' ');
        }
        return text.toString();
    }

    static void asked() throws InterruptedException {
        Object lock = new Object();
        synchronized (lock) {
            lock.notify();
            lock.wait(1);
            System.out.println(Thread.holdsLock(lock));
        }
        System.out.println(Thread.holdsLock(lock));
    }

    static void publishedWhileHeld() throws InterruptedException {
        Thread other = new Thread(() -> shared.add(10));
        Counter counter = new Counter();
        synchronized (counter) {
            shared = counter.add(1);
            other.start();
            while (other.isAlive() && other.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            System.out.println(counter.count);
        }
        other.join();
        System.out.println(counter.count);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int amount = -1; amount < 2; amount++) {
            System.out.println(confined(amount + args.length));
        }
        System.out.println(library(9 + args.length));
        asked();
        publishedWhileHeld();
    }
}
