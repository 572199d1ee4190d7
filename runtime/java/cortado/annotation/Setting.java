package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * This static method reads the system property that its first argument names. It is as if marked {@link Fold}, unless
 * the application has that key as a string, or can set properties whose keys it computes.
 */
@Target(ElementType.METHOD)
public @interface Setting {}
