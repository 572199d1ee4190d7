package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** Tests against a class as a value. The compiler expands those that it can in place, unless it builds for size. */
public final class TypeChecks {
    private TypeChecks() {}

    /** Whether an object, which is not null, is an instance of a type. */
    @Inline
    @Uninterruptible
    public static boolean isInstance(Object object, Class<?> type) {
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
    static void checkCast(Object object, Class<?> type) {
        if (object != null && !isInstance(object, type)) {
            Failures.cast(object, type);
        }
    }

    static void checkStore(Object array, Object element) {
        if (element == null) {
            return;
        }
        Class<?> wanted = array.getClass().getComponentType();
        if (element.getClass() != wanted && !isInstance(element, wanted)) {
            Failures.arrayStore(element);
        }
    }
}
