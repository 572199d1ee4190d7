package cortado.runtime.vm;

import cortado.runtime.ObjectHeader;

/** Where fields go in an object, or static fields after their class. */
final class Layout {
    final int[] offsets;

    /** The offsets of those that hold references. */
    final int[] references;

    final int end;

    /** @param types the first character of each field's descriptor, or 0 for a field that is not one of these */
    Layout(char[] types, int start) {
        offsets = new int[types.length];
        int count = 0;
        // Small fields fill the room up to a multiple of 8, and then the largest go first.
        for (int step = -3; step <= 3; step++) {
            int size = step < 0 ? 8 >> -step : 8 >> step;
            for (int i = 0; i < types.length; i++) {
                boolean waits = types[i] != 0 && offsets[i] == 0 && Kinds.bytes(types[i]) == size;
                if (waits && (step >= 0 || (start & 2 * size - 1) == size)) {
                    offsets[i] = start + size - 1 & -size;
                    start = offsets[i] + size;
                    count += Kinds.of(types[i]) == Kinds.REFERENCE ? 1 : 0;
                }
            }
        }
        end = start;
        references = new int[count];
        for (int i = 0; i < types.length; i++) {
            if (Kinds.of(types[i]) == Kinds.REFERENCE) {
                references[--count] = offsets[i];
            }
        }
    }

    static Layout ofInstances(Class<?> superclass, char[] types) {
        return new Layout(types, superclass.loaded != null ? superclass.loaded.fields.end
                : superclass == Object.class ? ObjectHeader.LENGTH : superclass.baseBytes);
    }

    static Layout ofStatics(char[] types) {
        return new Layout(types, Class.class.baseBytes);
    }
}
