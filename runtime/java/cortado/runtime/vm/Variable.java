package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Atomics;
import cortado.runtime.Fences;
import cortado.runtime.ObjectMemory;
import cortado.runtime.classfile.Flags;

/** Where a field is, and how to read and write it. */
@Unchecked
public final class Variable {
    public final Class<?> holder;

    /** The first character of its descriptor. */
    public final char type;

    public final int kind;
    public final int flags;

    /** The object that has a static field. For one of the image it is null, and the offset is an address. */
    public final Object statics;

    public final long offset;

    Variable(Class<?> holder, char type, int flags, Object statics, long offset) {
        this.holder = holder;
        this.type = type;
        this.flags = flags;
        this.statics = statics;
        this.offset = offset;
        kind = Kinds.of(type);
    }

    @Uninterruptible
    public boolean is(int wanted) {
        return (flags & wanted) != 0;
    }

    /** The bits of a number. */
    @NoStackCheck
    public long bits(Object object) {
        return switch (type) {
            case 'Z', 'B' -> ObjectMemory.loadByte(object, offset);
            case 'C' -> ObjectMemory.loadChar(object, offset);
            case 'S' -> (short) ObjectMemory.loadChar(object, offset);
            case 'I', 'F' -> ObjectMemory.loadInt(object, offset);
            default -> is(Flags.VOLATILE) ? Atomics.loadLong(object, offset) : ObjectMemory.loadLong(object, offset);
        };
    }

    /** Puts its value in a slot, and gives the slot after that. */
    @NoStackCheck
    int load(Object object, Stack stack, int at) {
        if (kind == Kinds.REFERENCE) {
            stack.references[at] = ObjectMemory.loadReference(object, offset);
        } else {
            stack.set(at, kind, bits(object));
        }
        if (is(Flags.VOLATILE)) {
            Fences.acquire();
        }
        return at + Kinds.slots(kind);
    }

    /** Takes its value from a slot, and gives the slot after that. */
    @NoStackCheck
    int store(Object object, Stack stack, int at) {
        if (is(Flags.VOLATILE)) {
            Fences.release();
        }
        if (kind == Kinds.REFERENCE) {
            Atomics.storeReference(object, offset, stack.references[at]);
            stack.references[at] = null;
        } else {
            storeBits(object, stack.get(at, kind));
        }
        if (is(Flags.VOLATILE)) {
            Fences.full();
        }
        return at + Kinds.slots(kind);
    }

    @NoStackCheck
    void storeBits(Object object, long bits) {
        switch (type) {
            case 'Z' -> ObjectMemory.storeByte(object, offset, (byte) (bits & 1));
            case 'B' -> ObjectMemory.storeByte(object, offset, (byte) bits);
            case 'C', 'S' -> ObjectMemory.storeChar(object, offset, (char) bits);
            case 'I', 'F' -> ObjectMemory.storeInt(object, offset, (int) bits);
            default -> {
                if (is(Flags.VOLATILE)) {
                    Atomics.storeLong(object, offset, bits);
                } else {
                    ObjectMemory.storeLong(object, offset, bits);
                }
            }
        }
    }
}
