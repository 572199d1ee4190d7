package cortado.c;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Makes a static native method read a C variable, or write it if the method has a parameter. The variable is of a
 * primitive type or a {@link Pointer}, is not thread-local, and is treated as {@code volatile}.
 */
@Target(ElementType.METHOD)
public @interface CVariable {
    /** The variable's name. The default is the method's. */
    String value() default "";
}
