package jdk.internal.ref;

/** Frees the memory of a direct buffer, through the JDK's common cleaner. */
public final class Cleaner {
    private final java.lang.ref.Cleaner.Cleanable cleanable;

    private Cleaner(Object object, Runnable action) {
        cleanable = CleanerFactory.cleaner().register(object, action);
    }

    public static Cleaner create(Object object, Runnable action) {
        return action == null ? null : new Cleaner(object, action);
    }

    public void clean() {
        cleanable.clean();
    }
}
