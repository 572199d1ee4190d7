package cortado.runtime;

/** Orders memory accesses as other threads see them. In a program with one thread they cost nothing. */
public final class Fences {
    private Fences() {}

    /** Earlier loads come before later loads and stores. */
    public static native void acquire();

    /** Earlier loads and stores come before later stores. */
    public static native void release();

    /** Earlier stores come before later stores. */
    public static native void storeStore();

    /** All earlier accesses come before all later ones. */
    public static native void full();
}
