package cortado.runtime.classfile;

/** A method's body (JVMS 4.7.3). */
public final class Code {
    /** The size of a row of a {@code LocalVariableTable}: its start, length, name, type and slot. */
    public static final int VARIABLE_BYTES = 10;

    public final int maxStack;
    public final int maxLocals;
    /** Where the bytecode is in the file's bytes. */
    public final int start;
    public final int length;
    /** Four for each handler, in the order that they are tried: start, end, target, and the class's index or 0. */
    public final char[] handlers;

    private final Pool pool;
    private final int end;

    /** Reads as far as the attributes. */
    Code(Input in, Pool pool) {
        this.pool = pool;
        end = in.end;
        maxStack = in.u2();
        maxLocals = in.u2();
        length = in.s4();
        Input.require(length > 0 && length <= 0xffff, "bad length of code");
        start = in.skip(length);
        handlers = new char[4 * in.count(8)];
        for (int i = 0; i < handlers.length; i++) {
            handlers[i] = (char) in.u2();
        }
    }

    /**
     * The offset of the contents of an attribute of the code, or 0. The four bytes before them give their length.
     *
     * @param previous 0 for the first of that name, or the last result for the next
     */
    public int attribute(String name, int previous) {
        int first = start + length + 2 + 2 * handlers.length + 2;
        return Attributes.find(pool, name, previous == 0 ? first : Attributes.end(pool, previous), end);
    }

    /** The source line of the instruction at {@code pc}, or -1. */
    public int lineAt(int pc) {
        int line = -1;
        int nearest = 0;
        for (int table = 0; (table = attribute(Attributes.LINES, table)) != 0; ) {
            for (int row = table + 2; row < Attributes.end(pool, table); row += 4) {
                int from = Input.u2(pool.bytes, row);
                if (from >= nearest && from <= pc) {
                    nearest = from;
                    line = Input.u2(pool.bytes, row + 2);
                }
            }
        }
        return line;
    }
}
