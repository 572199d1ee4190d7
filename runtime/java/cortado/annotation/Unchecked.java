package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Has none of the JVM's implicit checks, but may allocate and throw. On a class, it marks all but initialisers. */
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Unchecked {}
