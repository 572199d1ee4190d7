package cortado.c;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Makes a static native method a call of a C function.
 *
 * <p>Primitives pass as they are, and a {@link Pointer} as a word. An array of primitives passes as the address of its
 * elements, which stay in place until the function returns. A string passes as a copy in UTF-8, and a string that comes
 * back is copied and not freed. Null passes as {@code NULL}. The function must not be variadic.
 */
@Target(ElementType.METHOD)
public @interface CFunction {
    /** The function's name. The default is the method's. */
    String value() default "";

    /** Promises that it returns soon and calls no Java. The call then costs what it does in C, and collections wait. */
    boolean leaf() default false;

    /** The method's first parameter is a {@link Pointer} to the function, and the rest are its arguments. */
    boolean indirect() default false;
}
