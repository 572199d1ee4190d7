package java.util.concurrent;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;

@Patch
final class ConcurrentHashMapPatch {
    /** It only sets how a resize is shared out. Assuming it lets maps be made at build time. */
    @Redirect("java.lang.Runtime.availableProcessors")
    private static int assumedProcessors(Runtime runtime) {
        return 4;
    }

    @Replace
    static Class<?> comparableClassFor(Object key) {
        return key instanceof Comparable && key.getClass().selfComparable ? key.getClass() : null;
    }
}
