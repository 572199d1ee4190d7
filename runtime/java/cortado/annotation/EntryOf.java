package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Makes a static native method call another of its class as C would, for code that is outside Java. The thread is
 * attached if it has to be, but may have no {@link Thread} yet.
 */
@Target(ElementType.METHOD)
public @interface EntryOf {
    /** The name of that method, which must not be overloaded. */
    String value();
}
