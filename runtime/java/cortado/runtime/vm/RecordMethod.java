package cortado.runtime.vm;

import cortado.runtime.Failures;
import cortado.runtime.ObjectMemory;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Pool;
import cortado.runtime.classfile.Strings;
import java.util.Objects;

/** The call site that is the {@code toString}, {@code hashCode} or {@code equals} of a record. */
final class RecordMethod extends Routine {
    private static final int FIRST_GETTER = 3;

    private final Class<?> type;
    private final Variable[] components;

    /** For {@code toString}, the text before each component, and its printer. */
    private final String[] labels;

    private final Printer[] printers;

    RecordMethod(Links links, String method, String descriptor, int[] bootstrap) {
        super(descriptor);
        Pool pool = links.file.pool;
        type = links.type(bootstrap[1]);
        String rest = method.equals("toString") ? ")Ljava/lang/String;"
                : method.equals("hashCode") ? ")I" : "Ljava/lang/Object;)Z";
        String expected = Texts.join("(L", pool.className(bootstrap[1]), ";", rest);
        Sites.require(bootstrap.length >= FIRST_GETTER && descriptor.equals(expected));
        components = new Variable[bootstrap.length - FIRST_GETTER];
        labels = new String[components.length];
        printers = new Printer[components.length];
        String names = pool.string(bootstrap[2]).concat(";");
        for (int i = 0, at = 0; i < components.length; i++) {
            Sites.require(pool.handleKind(bootstrap[FIRST_GETTER + i]) == Pool.REF_GET_FIELD);
            components[i] = ((FieldLink) links.ofHandle(bootstrap[FIRST_GETTER + i])).field;
            Sites.require(components[i].holder == type);
            if (result == Kinds.REFERENCE) {
                int end = Strings.find(names, ';', at);
                labels[i] = Texts.join(i == 0 ? "" : ", ", names.substring(at, end), "=");
                at = end + 1;
                printers[i] = new Printer(links.linker, components[i].type);
            }
        }
    }

    @Override
    void run(Stack stack, int base) {
        Object record = stack.references[base];
        if (record == null) {
            Failures.nullPointer();
        } else if (result == Kinds.REFERENCE) {
            give(stack, base, describe(record, stack));
        } else {
            stack.ints[base] = slots == 1 ? hash(record) : areEqual(record, stack.references[base + 1]) ? 1 : 0;
            stack.clear(base, base + slots);
        }
    }

    private String describe(Object record, Stack stack) {
        StringBuilder text = new StringBuilder().append(Nesting.ownName(type)).append('[');
        Stack own = stack.withRoom(2);
        int at = own.reserve(2);
        try {
            for (int i = 0; i < components.length; i++) {
                components[i].load(record, own, at);
                printers[i].print(text.append(labels[i]), own, at);
            }
        } finally {
            own.release(at, at + 2);
        }
        return text.append(']').toString();
    }

    private int hash(Object record) {
        int hash = 0;
        for (Variable component : components) {
            hash = 31 * hash + hash(record, component);
        }
        return hash;
    }

    private static int hash(Object record, Variable component) {
        if (component.kind == Kinds.REFERENCE) {
            return Objects.hashCode(ObjectMemory.loadReference(record, component.offset));
        }
        long bits = bits(record, component);
        if (component.type == 'Z') {
            return Boolean.hashCode(bits != 0);
        }
        return Kinds.isWide(component.kind) ? Long.hashCode(bits) : (int) bits;
    }

    private boolean areEqual(Object record, Object other) {
        if (!type.isInstance(other)) {
            return false;
        }
        // The JDK starts with the last.
        for (int i = components.length; --i >= 0; ) {
            if (!agree(record, other, components[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean agree(Object record, Object other, Variable component) {
        if (component.kind != Kinds.REFERENCE) {
            return bits(record, component) == bits(other, component);
        }
        long offset = component.offset;
        return Objects.equals(ObjectMemory.loadReference(record, offset), ObjectMemory.loadReference(other, offset));
    }

    /** All NaNs are one. */
    private static long bits(Object record, Variable component) {
        long bits = component.bits(record);
        return component.kind == Kinds.FLOAT ? Float.floatToIntBits(Float.intBitsToFloat((int) bits))
                : component.kind == Kinds.DOUBLE ? Double.doubleToLongBits(Double.longBitsToDouble(bits)) : bits;
    }
}
