package cortado.runtime.classfile;

/** The declaration of a field or a method. */
public final class Member {
    /** Those of {@code <clinit>} are always just {@link Flags#STATIC}. */
    public final int flags;
    public final String name;
    public final String descriptor;
    /** The pool's index of the value that a static field starts with, or 0. */
    public final int constantValue;
    /** Null for a field, and for an abstract or native method. */
    public final Code code;
    /** The offset of its table of attributes. */
    public final int attributes;

    Member(int flags, String name, String descriptor, int constantValue, Code code, int attributes) {
        this.attributes = attributes;
        this.flags = flags;
        this.name = name;
        this.descriptor = descriptor;
        this.constantValue = constantValue;
        this.code = code;
    }
}
