package cortado.runtime.jit;

/** Remembers what each temporary still has after its operand has gone: a local or a constant, and a field. */
final class Temporaries {
    // Each of these three has a bit for each temporary.
    private int withSource;
    private int withField;
    private int notNull;

    private final Value[] sources = new Value[Integer.SIZE];

    /** A field is the register that has its object, and an offset. An element counts as one. */
    private final int[] objects = new int[Integer.SIZE];

    private final int[] offsets = new int[Integer.SIZE];

    /** What stands for the offset of an element, whose index is in a register. */
    static int offsetAt(int index) {
        return ~index;
    }

    /** A bit for each that has something. */
    int filled() {
        return withSource | withField;
    }

    /** One that has the same local or constant as a value, or -1. */
    int find(Value value) {
        for (int rest = withSource; rest != 0; rest &= rest - 1) {
            int register = Integer.numberOfTrailingZeros(rest);
            Value own = sources[register];
            boolean isSame = own.isConstant ? value.isConstant && value.bits == own.bits : value.local == own.local;
            if (isSame && value.kind == own.kind) {
                return register;
            }
        }
        return -1;
    }

    /** Null unless one has the field. */
    Value findField(int kind, int object, int offset) {
        for (int rest = withField; rest != 0; rest &= rest - 1) {
            int register = Integer.numberOfTrailingZeros(rest);
            if (objects[register] == object && offsets[register] == offset) {
                Value value = Value.inRegister(kind, register);
                value.isNotNull = (notNull >> register & 1) != 0;
                return value;
            }
        }
        return null;
    }

    void remember(int register, Value value) {
        if (value.hasSource()) {
            sources[register] = value.copy();
            withSource |= 1 << register;
        }
    }

    /** It does nothing for a register of -1, or for one that has just replaced the object or the index. */
    void rememberField(int register, int object, int offset) {
        if (register >= 0 && register != object && offsetAt(register) != offset) {
            objects[register] = object;
            offsets[register] = offset;
            withField |= 1 << register;
        }
    }

    void noteNotNull(int register) {
        notNull |= register < 0 ? 0 : 1 << register;
    }

    /** When a register is written, whether it is a temporary or a local's. */
    void forget(int register) {
        withSource &= ~(1 << register);
        withField &= ~(1 << register);
        notNull &= ~(1 << register);
        forgetFields(objects, register);
        forgetFieldsAt(offsetAt(register));
    }

    /** When a local is assigned. */
    void forget(Local local) {
        if (local.register >= 0) {
            forget(local.register);
        }
        for (int register; (register = find(Value.of(local))) >= 0; ) {
            withSource &= ~(1 << register);
        }
    }

    /** When a field is stored to. Any other register may have the same object. */
    void forgetFieldsAt(int offset) {
        forgetFields(offsets, offset);
    }

    /** When an element is stored to. */
    void forgetElements() {
        for (int index = 0; index < Stencils.FIRST_FLOAT; index++) {
            forgetFieldsAt(offsetAt(index));
        }
    }

    /** Where paths meet, where a call may come, and where other threads' stores must be seen. */
    void forgetAll() {
        withSource = withField = notNull = 0;
    }

    private void forgetFields(int[] property, int value) {
        for (int rest = withField; rest != 0; rest &= rest - 1) {
            int register = Integer.numberOfTrailingZeros(rest);
            withField &= property[register] == value ? ~(1 << register) : -1;
        }
    }
}
