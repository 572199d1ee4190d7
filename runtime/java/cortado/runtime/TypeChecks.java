package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Tests against a class as a value. The compiler expands those that it can in place, unless it builds for size. */
public final class TypeChecks {
    /** The number of a class that the image makes no instances of, and the first subtype of one that it does not know. */
    static final char FOREIGN = 0xffff;

    private TypeChecks() {}

    /** Whether an object, which is not null, is an instance of a type. */
    @Inline
    @Uninterruptible
    public static boolean isInstance(Object object, Class<?> type) {
        if ((Parts.open() || Build.LOADS_CLASSES)
                && (object.getClass().number == FOREIGN || type.firstSubtype == FOREIGN)) {
            return type.isSupertypeOf(object.getClass());
        }
        int index = object.getClass().number - type.firstSubtype;
        if (index < 0 || index >= type.subtypeSpan) {
            return false;
        }
        return type.subtypeBits.isZero() || (type.subtypeBits.loadByte(index >> 3) >> (index & 7) & 1) != 0;
    }

    @Uninterruptible
    static boolean instanceOf(Object object, Class<?> type) {
        return object != null && isInstance(object, type);
    }

    @NoStackCheck
    public static void checkCast(Object object, Class<?> type) {
        if (object != null && !isInstance(object, type)) {
            Failures.cast(object, type);
        }
    }

    public static void checkStore(Object array, Object element) {
        if (element == null) {
            return;
        }
        Class<?> wanted = array.getClass().getComponentType();
        if (element.getClass() != wanted && !isInstance(element, wanted)) {
            Failures.arrayStore(element);
        }
    }
}
