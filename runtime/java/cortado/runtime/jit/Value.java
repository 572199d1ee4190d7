package cortado.runtime.jit;

/** An operand on the JVM's stack, as the places that have it. It has at least one. */
final class Value {
    static final String BYTE_ARRAY = "[B";

    final int kind;

    /** A temporary, or -1. */
    int register = -1;

    /** A slot of the frame, or -1. */
    int slot = -1;

    /** A local that has not been assigned since, or null. */
    Local local;

    boolean isConstant;
    long bits;
    boolean isNotNull;

    /** Whether it is known to be that or null, and so no array of booleans. */
    boolean isByteArray;

    Value(int kind) {
        this.kind = kind;
    }

    /** An int has its sign extended. A reference is an address that never changes. */
    static Value constant(int kind, long bits) {
        Value value = new Value(kind);
        value.isConstant = true;
        value.bits = bits;
        value.isNotNull = bits != 0;
        value.isByteArray = bits == 0;
        return value;
    }

    static Value inRegister(int kind, int register) {
        Value value = new Value(kind);
        value.register = register;
        return value;
    }

    static Value inSlot(int kind, int slot) {
        Value value = new Value(kind);
        value.slot = slot;
        return value;
    }

    static Value of(Local local) {
        Value value = new Value(local.kind);
        value.local = local;
        value.isByteArray = local.isByteArray;
        return value;
    }

    Value copy() {
        Value copy = inRegister(kind, register);
        copy.slot = slot;
        copy.local = local;
        copy.isConstant = isConstant;
        copy.bits = bits;
        copy.isNotNull = isNotNull;
        copy.isByteArray = isByteArray;
        return copy;
    }

    /** Whether it can do without any temporary or slot. */
    boolean hasSource() {
        return isConstant || local != null;
    }
}
