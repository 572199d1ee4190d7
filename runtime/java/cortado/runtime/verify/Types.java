package cortado.runtime.verify;

import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Names;

/**
 * The types of one method's values, and which are assignable to which (JVMS 4.10.1.2).
 *
 * <p>A type is an int. Its low four bits are its kind, which is its tag in a stack map if it has one. Above them is the
 * number of a reference's name, or the offset that an uninitialised object or a return address belongs to.
 */
final class Types {
    /** Nothing usable. It also fills the second slot of a long or a double, and stands for void. */
    static final int TOP = 0;
    static final int INT = 1;
    static final int FLOAT = 2;
    static final int DOUBLE = 3;
    static final int LONG = 4;
    static final int NULL = 5;
    static final int UNINITIALIZED_THIS = 6;
    static final int REFERENCE = 7;
    /** With the offset of its {@code new}. */
    static final int UNINITIALIZED = 8;
    /** With the offset of its subroutine. */
    static final int RETURN_ADDRESS = 9;
    // No value has these, but an instruction may ask for them.
    static final int ANY_REFERENCE = 10;
    static final int ANY_ARRAY = 11;
    static final int ANY_UNINITIALIZED = 12;
    /** Its name is the first to be numbered. */
    static final int OBJECT = REFERENCE;

    private static final int KIND_BITS = 4;
    private static final String[] WORDS = {
        "no usable value", "int", "float", "double", "long", "null", "uninitialised this", null,
        "an uninitialised object", "a return address", "a reference", "an array", "an uninitialised object",
    };

    final Lineage lineage;
    /** The type of {@code this}, once it is initialised. */
    final int own;

    private final Cursor code;
    private final Names names = new Names();

    Types(Cursor code, Lineage lineage) {
        this.code = code;
        this.lineage = lineage;
        reference(Descriptors.OBJECT);
        own = reference(code.file.name);
    }

    static int of(int kind, int detail) {
        return detail << KIND_BITS | kind;
    }

    static int kind(int type) {
        return type & (1 << KIND_BITS) - 1;
    }

    static int detail(int type) {
        return type >> KIND_BITS;
    }

    static boolean isWide(int type) {
        return type == LONG || type == DOUBLE;
    }

    int reference(String name) {
        code.spend(name.length());
        return of(REFERENCE, names.number(name));
    }

    /** The class or array at an index of the pool. */
    int classAt(int index) {
        return reference(code.file.pool.className(index));
    }

    int throwable() {
        return reference("java/lang/Throwable");
    }

    /** The type whose descriptor starts at {@code at}. */
    int parse(String descriptor, int at) {
        return switch (descriptor.charAt(at)) {
            case 'L', '[' -> reference(Descriptors.className(descriptor, at));
            case 'J' -> LONG;
            case 'F' -> FLOAT;
            case 'D' -> DOUBLE;
            case 'V' -> TOP;
            default -> INT;
        };
    }

    /** The slots of a method's parameters, and then the type of its result. */
    int[] signature(String descriptor) {
        code.spend(descriptor.length());
        int[] slots = new int[Descriptors.parameterSlots(descriptor) + 1];
        int slot = 0;
        int at = 1;
        for (; descriptor.charAt(at) != ')'; at = Descriptors.skip(descriptor, at)) {
            slots[slot] = parse(descriptor, at);
            slot += Descriptors.slots(descriptor.charAt(at));
        }
        slots[slot] = parse(descriptor, at + 1);
        return slots;
    }

    private String name(int reference) {
        return names.text(detail(reference));
    }

    boolean isArray(int type) {
        return kind(type) == REFERENCE && Descriptors.isArray(name(type));
    }

    private boolean holdsReferences(int type) {
        return isArray(type) && Descriptors.isReference(name(type).charAt(1));
    }

    int component(int array) {
        return parse(name(array), 1);
    }

    int arrayOf(int reference) {
        return reference(Descriptors.arrayOf(name(reference)));
    }

    boolean isAssignable(int from, int to) {
        int kind = kind(from);
        return from == to || switch (kind(to)) {
            case TOP -> true;
            case REFERENCE -> from == NULL || kind == REFERENCE && isSubtype(from, to);
            case ANY_REFERENCE -> kind >= NULL && kind <= UNINITIALIZED;
            case ANY_ARRAY -> from == NULL || isArray(from);
            case ANY_UNINITIALIZED -> kind == UNINITIALIZED || from == UNINITIALIZED_THIS;
            default -> false;
        };
    }

    /** Any class passes for any interface. Classes are loaded as late as HotSpot loads them. */
    private boolean isSubtype(int from, int to) {
        while (from != to && holdsReferences(from) && holdsReferences(to)) {
            from = component(from);
            to = component(to);
        }
        if (from == to || to == OBJECT) {
            return true;
        }
        String target = name(to);
        if (isArray(from)) {
            return target.equals("java/lang/Cloneable") || target.equals("java/io/Serializable");
        }
        return !isArray(to) && (lineage.isInterface(target) || isSubclass(name(from), target));
    }

    private boolean isSubclass(String name, String ancestor) {
        for (; name != null && !name.equals(ancestor); name = lineage.superName(name)) {
            code.spend(name.length());
        }
        return name != null;
    }

    /** A type that both are assignable to (JVMS 4.10.2.2). An interface is no more use there than {@code Object}. */
    int merge(int known, int other) {
        if (known == other || other == NULL && kind(known) == REFERENCE) {
            return known;
        }
        if (kind(other) != REFERENCE || kind(known) != REFERENCE) {
            return known == NULL && kind(other) == REFERENCE ? other : TOP;
        }
        int dimensions = 0;
        for (; holdsReferences(known) && holdsReferences(other); dimensions++) {
            known = component(known);
            other = component(other);
        }
        int merged = OBJECT;
        if (known != OBJECT && other != OBJECT && !isArray(known) && !isArray(other)) {
            merged = commonSuperclass(name(known), name(other));
        }
        for (; dimensions > 0; dimensions--) {
            merged = arrayOf(merged);
        }
        return merged;
    }

    private int commonSuperclass(String known, String other) {
        while (known != null) {
            String above = lineage.superName(known);
            if (isSubclass(other, known)) {
                return reference(known);
            }
            known = above;
        }
        return OBJECT;
    }

    /** An error for a value that is not what its {@code place} needs. */
    VerifyError mismatch(String place, int slot, int found, int wanted) {
        return code.error(place + slot + " has " + describe(found) + ", not " + describe(wanted));
    }

    private String describe(int type) {
        return kind(type) == REFERENCE ? name(type) : WORDS[kind(type)];
    }
}
