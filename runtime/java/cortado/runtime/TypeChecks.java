package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Tests against a class that is only known at run time. The compiler expands the others in place. */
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
