package cortado.library;

import cortado.runtime.Address;

/**
 * Makes at build time the things that a program names, such as charsets, so that it holds no others.
 *
 * <p>If the program can reach an instance of a direct subclass, the compiler offers it each string constant of the
 * application and of the library's reachable code, once. What it stores in its fields goes into the image.
 */
public abstract class Catalogue {
    /** The option that adds names: "charsets", "locales", or null. The compiler reads it. */
    private final String option;

    /** The compiler reads it. */
    private final String context;

    /**
     * @param context null, or a class's name with slashes. Then only the application's classes that use that class
     *     count, and the names of its fields that they use are offered too.
     */
    protected Catalogue(String option, String context) {
        this.option = option;
        this.context = context;
    }

    /** Runs only at build time. If it throws, what it has done is undone. It must not be overloaded. */
    protected abstract void offer(String name);

    /** As {@link #offer}, for a name that the option gives. Tells whether there is such a thing. */
    protected boolean require(String name) {
        offer(name);
        return true;
    }

    /** Puts off the initialiser that calls it until run time, when the catalogues are complete. It costs nothing. */
    public static void requireRunTime() {
        Address.of(Catalogue.class);
    }
}
