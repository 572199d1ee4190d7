package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** The common cases of {@link TypeChecks}, in place. An open program that is built for speed can prove few of its tests. */
final class OpenChecks {
    private OpenChecks() {}

    /** The object is not null. */
    @Inline
    @Uninterruptible
    static boolean isInstance(Object object, Class<?> type) {
        return TypeChecks.isInstance(object, type);
    }

    @Inline
    @NoStackCheck
    static void checkStore(Object array, Object element) {
        Class<?> wanted = array.getClass().getComponentType();
        if (element != null && element.getClass() != wanted && wanted != Object.class) {
            checkSlowly(array, element);
        }
    }

    @Cold
    private static void checkSlowly(Object array, Object element) {
        TypeChecks.checkStore(array, element);
    }
}
