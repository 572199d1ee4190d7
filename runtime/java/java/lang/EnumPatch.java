package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class EnumPatch {
    /** Searches the constants, because a class is read-only and has nowhere to keep a map. */
    @Replace
    public static <T extends Enum<T>> T valueOf(Class<T> type, String name) {
        T[] constants = type.getEnumConstants();
        if (constants == null) {
            throw new IllegalArgumentException(type.getName() + " is not an enum class");
        }
        if (name == null) {
            throw new NullPointerException("Name is null");
        }
        for (T constant : constants) {
            if (constant.name().equals(name)) {
                return constant;
            }
        }
        throw new IllegalArgumentException("No enum constant " + type.getCanonicalName() + "." + name);
    }
}
