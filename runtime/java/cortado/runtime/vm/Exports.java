package cortado.runtime.vm;

import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import cortado.runtime.classfile.Flags;

/** Reads the members that {@code --keep} has exported. Each has a record that starts as those for reflection do. */
final class Exports {
    /** For a field, it is the target that reflection would have. */
    static final int BRIDGE = Metadata.TARGET;

    static final int EXACT_BRIDGE = BRIDGE + 1;

    private Exports() {}

    static boolean has(Class<?> type, int flag) {
        return (Metadata.ofCompiled(type, Metadata.FLAGS) & flag) != 0;
    }

    /** The record of a member that a compiled class declares, or 0. */
    static int find(Class<?> type, String name, String descriptor) {
        int list = Metadata.ofCompiled(type, Metadata.EXPORTS);
        for (int i = Metadata.count(list); --i >= 0; ) {
            int record = Metadata.item(list, i);
            boolean hasName = Metadata.isText(record, Metadata.NAME, name);
            if (hasName && Metadata.isText(record, Metadata.DESCRIPTOR, descriptor)) {
                return record;
            }
        }
        return 0;
    }

    /** Whether a compiled interface declares a default method. Its fields are all static. */
    static boolean hasDefaults(Class<?> type) {
        int list = Metadata.ofCompiled(type, Metadata.EXPORTS);
        for (int i = Metadata.count(list); --i >= 0; ) {
            if ((Metadata.item(Metadata.item(list, i), Metadata.MODIFIERS) & (Flags.ABSTRACT | Flags.STATIC)) == 0) {
                return true;
            }
        }
        return false;
    }

    static Routine method(Class<?> type, String name, String descriptor) {
        int record = find(type, name, descriptor);
        return record == 0 ? null : new CompiledMethod(type, name, descriptor, record);
    }

    static Variable field(Class<?> type, String name, String descriptor) {
        int record = find(type, name, descriptor);
        if (record == 0) {
            return null;
        }
        int flags = Metadata.item(record, Metadata.MODIFIERS);
        int target = Metadata.item(record, BRIDGE);
        long offset = (flags & Flags.STATIC) != 0 ? Metadata.target(target).toLong() : target;
        return new Variable(type, descriptor.charAt(0), flags, null, offset);
    }

    /** Refuses a supertype whose uses were compiled for only the subtypes that the image has. */
    static void requireExtensible(Class<?> type) {
        if (type.loaded == null && !has(type, Metadata.EXTENSIBLE)) {
            throw Classes.leftOut("room for subtypes of", type);
        }
    }
}
