package java.util;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class HashMapPatch {
    @Replace
    static Class<?> comparableClassFor(Object key) {
        return key instanceof Comparable && key.getClass().selfComparable ? key.getClass() : null;
    }
}
