package jdk.internal.perf;

/** The JDK counts some work for tools that watch a JVM. Here nothing watches, so nothing is counted. */
public final class PerfCounter {
    private static final PerfCounter UNWATCHED = new PerfCounter();

    private PerfCounter() {}

    public static PerfCounter newPerfCounter(String name) {
        return UNWATCHED;
    }

    public static PerfCounter getZipFileCount() {
        return UNWATCHED;
    }

    public static PerfCounter getZipFileOpenTime() {
        return UNWATCHED;
    }

    public static PerfCounter getReadClassBytesTime() {
        return UNWATCHED;
    }

    public void increment() {}

    public void addElapsedTimeFrom(long start) {}
}
