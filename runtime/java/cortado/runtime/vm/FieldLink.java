package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.GETFIELD;
import static cortado.runtime.classfile.Opcodes.GETSTATIC;
import static cortado.runtime.classfile.Opcodes.PUTFIELD;
import static cortado.runtime.classfile.Opcodes.PUTSTATIC;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.Failures;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.Flags;

/** A read or a write of a field. */
@Unchecked
public final class FieldLink extends Link {
    public final Variable field;
    public final int opcode;

    /** A store must test for this: the verifier lets any object stand for an interface, and compiled code does not. */
    public final Class<?> required;

    /** The field's kind if it is a whole int or reference that needs no care; else -1. */
    final int plainKind;

    /** How many slots the instruction takes, and how many it leaves. */
    final int takes;

    final int gives;

    FieldLink(Variable field, int opcode, Class<?> required) {
        this.field = field;
        this.opcode = opcode;
        this.required = required;
        boolean isPlain = !field.is(Flags.VOLATILE) && required == null;
        plainKind = isPlain && (field.type == 'I' || field.kind == Kinds.REFERENCE) ? field.kind : -1;
        gives = opcode == GETFIELD || opcode == GETSTATIC ? Kinds.slots(field.kind) : 0;
        takes = (field.is(Flags.STATIC) ? 0 : 1) + Kinds.slots(field.kind) - gives;
        if (field.is(Flags.STATIC)) {
            mustInitialize(field.holder);
        }
    }

    @NoStackCheck
    @Override
    void run(Stack stack, int base) {
        Object object = field.statics;
        int value = base;
        if (field.is(Flags.STATIC)) {
            prepare();
        } else if ((object = stack.references[value++]) == null) {
            Failures.nullPointer();
        } else {
            stack.references[base] = null;
        }
        if (opcode != PUTFIELD && opcode != PUTSTATIC) {
            field.load(object, stack, base);
            return;
        }
        if (required != null) {
            TypeChecks.checkCast(stack.references[value], required);
        }
        field.store(object, stack, value);
    }
}
