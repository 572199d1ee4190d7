package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Tells the compiler to keep what calls of this method look for.
 *
 * <p>They look in the class that is the first {@code Class} among the receiver and the arguments, for the name that is
 * the first {@code String}. Where either is not a constant, the compiler is generous.
 */
@Target(ElementType.METHOD)
public @interface Reflects {
    Subject value();
}
