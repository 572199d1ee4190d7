// Virtual threads, thread builders, and the methods of Thread that came with them.
// since: 21
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

public class VirtualThreads {
    static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

    static volatile boolean released;

    public static void main(String[] arguments) throws Exception {
        System.out.println(Thread.currentThread() + " in " + Thread.currentThread().getThreadGroup().getParent());
        INHERITED.set("from main");
        Thread.ofVirtual().name("worker-", 4).start(VirtualThreads::describe).join();
        Thread.ofVirtual().inheritInheritableThreadLocals(false).start(VirtualThreads::describe).join();
        Thread.ofPlatform().daemon().priority(3).start(VirtualThreads::describe).join();
        Thread.ofPlatform().name("made-", 1).factory().newThread(VirtualThreads::describe).run();
        parking();
        interruption();
        listing();
        executor();
        // A virtual thread does not keep the program alive.
        Thread.startVirtualThread(() -> {
            while (true) {
                LockSupport.park();
            }
        });
    }

    static void describe() {
        Thread self = Thread.currentThread();
        System.out.println("'" + self.getName() + "' " + self.isVirtual() + " " + self.isDaemon() + " "
                + self.getPriority() + " " + self.getThreadGroup().getName() + " " + INHERITED.get());
    }

    static void parking() throws InterruptedException {
        Thread parked = Thread.ofVirtual().unstarted(() -> {
            while (!released) {
                LockSupport.park();
            }
        });
        System.out.println(parked.getState() + " " + parked.isAlive());
        parked.start();
        while (parked.getState() != Thread.State.WAITING) {
            Thread.sleep(Duration.ofNanos(500_000));
        }
        System.out.println(parked.join(Duration.ofMillis(2)) + " " + parked.isAlive());
        released = true;
        LockSupport.unpark(parked);
        System.out.println(parked.join(Duration.ofMinutes(5)) + " " + parked.getState() + " "
                + parked.getThreadGroup());
        try {
            parked.start();
        } catch (IllegalThreadStateException expected) {
            System.out.println("it starts only once");
        }
    }

    static void interruption() throws InterruptedException {
        Thread sleeper = Thread.ofVirtual()
                .uncaughtExceptionHandler((thread, thrown) -> System.out.println("caught " + thrown.getMessage()))
                .start(() -> {
                    try {
                        Thread.sleep(600_000, 1);
                    } catch (InterruptedException expected) {
                        throw new IllegalStateException("woken, flag " + Thread.interrupted());
                    }
                });
        sleeper.interrupt();
        sleeper.join();
    }

    /** A group lists its platform threads, oldest first, and no group lists a virtual one. */
    static void listing() throws InterruptedException {
        CountDownLatch end = new CountDownLatch(1);
        Runnable await = () -> {
            try {
                end.await();
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        };
        ThreadGroup group = new ThreadGroup("crowd");
        Thread.Builder builder = Thread.ofPlatform().group(group).name("", 0);
        for (int i = 0; i < 20; i++) {
            builder.start(await);
        }
        Thread virtual = Thread.startVirtualThread(await);
        Thread[] threads = new Thread[group.activeCount()];
        group.enumerate(threads);
        System.out.println(Arrays.stream(threads).map(Thread::getName).toList());
        System.out.println(virtual.getThreadGroup().activeCount() + " "
                + Thread.getAllStackTraces().containsKey(virtual));
        end.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(group.activeCount());
    }

    static void executor() throws Exception {
        List<Future<Integer>> squares = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100; i++) {
                int number = i;
                squares.add(executor.submit(() -> Thread.currentThread().isVirtual() ? number * number : 0));
            }
        }
        System.out.println(squares.stream().mapToInt(Future::resultNow).sum() + " " + squares.getLast().state());
    }
}
