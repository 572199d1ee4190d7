package cortado.runtime.jit;

/** A place in the code. For one in the bytecode, it also has what holds there. */
final class Label {
    /** It is -1 until the label is bound. */
    int offset = -1;

    /** The kinds of the operands, each in its own slot. It is null until something leads here. */
    byte[] kinds;

    /** The locals that are not null on any way here that has been seen. */
    long notNull = -1;
}
