import cortado.modules.Modules;
import java.io.File;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.ServiceLoader;

/** When the modules of {@link Shop} come and go. It prints one line, or throws. */
class Lifetimes {
    private static volatile Part held;
    private static volatile Throwable thrown;
    private static volatile int arrivals;

    static void run() throws Exception {
        String[] names = Modules.list();
        Arrays.sort(names);
        require(Arrays.equals(names, new String[] {"belt", "gear", "motor"}), "the list");
        services();
        instances();
        dependencies();
        traces();
        races();
        rounds();
        System.out.println("modules come and go");
    }

    private static void services() {
        findFirstProvider();
        require(Modules.isLoaded("belt") && !Modules.isLoaded("gear"), "only the provider in use is loaded");
        require(Modules.release("belt"), "a provider goes");
    }

    private static void findFirstProvider() {
        Iterator<Part> parts = ServiceLoader.load(Part.class).iterator();
        require(parts.hasNext() && !Modules.isLoaded("belt"), "a list of providers loads nothing");
        require(parts.next().name().equals("belt") && parts.hasNext(), "the providers");
    }

    private static void instances() throws Exception {
        WeakReference<Object> type = hold("Gear");
        require(!Modules.release("gear") && held.name().equals("gear"), "an instance keeps its module");
        held = null;
        require(Modules.release("gear") && Modules.ramBytes("gear") == 0, "a module goes after its instances");
        require(type.get() == null, "a weak reference does not keep a module");
    }

    private static void dependencies() throws Exception {
        hold("Motor");
        held = null;
        require(Modules.isLoaded("gear") && !Modules.release("gear"), "a module keeps those that it needs");
        require(Modules.release("motor") && !Modules.isLoaded("gear"), "they go with it");
    }

    private static void traces() throws Exception {
        failInModule();
        require(Modules.release("gear"), "a stack trace does not keep a module");
        require(thrown.getStackTrace()[0].getMethodName().equals("refuse"), "it keeps the frames of the base");
    }

    private static void failInModule() throws Exception {
        try {
            Part gear = Shop.make("Gear");
            gear.getClass().getMethod("jam", Runnable.class).invoke(gear, (Runnable) () -> Part.refuse("stuck"));
        } catch (InvocationTargetException wrapped) {
            thrown = wrapped.getCause().getCause();
        }
    }

    private static void races() throws Exception {
        for (int round = 0; round < 20; round++) {
            int before = Part.initialized;
            require(race() && Part.initialized == before + 1, "two threads load a module once");
            require(Modules.release("gear"), "it goes after the race");
        }
    }

    private static boolean race() throws InterruptedException {
        Object[] found = new Object[2];
        Thread[] threads = new Thread[2];
        arrivals = 0;
        for (int i = 0; i < 2; i++) {
            int index = i;
            (threads[i] = new Thread(() -> found[index] = findTogether())).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return found[0] != null && found[0] == found[1];
    }

    private static Class<?> findTogether() {
        synchronized (Lifetimes.class) {
            arrivals++;
        }
        while (arrivals < 2) {
            Thread.yield();
        }
        try {
            return Class.forName("Gear");
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    private static void rounds() throws Exception {
        long[] before = null;
        for (int round = -2; round < 1000; round++) {
            hold("Motor");
            held = null;
            require(Modules.release("motor") && !Modules.isLoaded("gear"), "each round gives all back");
            before = round < 0 ? resources() : before;
        }
        long[] after = resources();
        // A leak of one small object in each round would be many times this.
        require(after[0] < before[0] + 1000 && after[1] == before[1] && after[2] == before[2], "1,000 rounds leak nothing");
    }

    /** The heap, and on Linux the open files and the mappings of files. */
    private static long[] resources() {
        long[] counts = {0, count("/proc/self/fd"), count("/proc/self/map_files")};
        System.gc();
        counts[0] = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        return counts;
    }

    private static int count(String folder) {
        String[] names = new File(folder).list();
        return names == null ? 0 : names.length;
    }

    private static WeakReference<Object> hold(String name) throws Exception {
        held = Shop.make(name);
        require(held.describe().contains("gear"), "it works");
        return new WeakReference<>(held.getClass());
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError(rule);
        }
    }
}
