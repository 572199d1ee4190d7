package cortado.runtime.verify;

/**
 * What the verifier asks about other classes, as the loader of the class in hand sees them. Names are in internal form.
 *
 * <p>It never asks about an array or about the class in hand, and asks about any other only where a JVM would load it.
 * Each method loads the class that it is given, without linking it, and throws what that throws, such as
 * {@link NoClassDefFoundError} or {@link ClassCircularityError}.
 */
public interface Hierarchy {
    /** The result of {@link #memberFlags} for a member that is not there. */
    int ABSENT = -1;

    /** The flags of the class's file. Only those for public, final and interface matter. */
    int flags(String name);

    /** Null for {@code java/lang/Object}, which is the superclass of every interface. */
    String superName(String name);

    /**
     * The flags of the field or method that the class itself declares, or {@link #ABSENT}. A field's descriptor does
     * not start with a parenthesis. It is asked only about the superclasses of the class in hand.
     */
    int memberFlags(String name, String memberName, String descriptor);

    /** Whether the class has the same package and the same loader as the class in hand. */
    boolean isInSamePackage(String name);

    /** Whether the class is sealed. If so, {@link #permits} is asked next. */
    boolean isSealed(String name);

    /** Whether the sealed class lists {@code subclass}, the class in hand, and is in the same module as that. */
    boolean permits(String name, String subclass);
}
