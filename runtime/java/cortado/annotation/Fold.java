package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** A call with constant arguments is made at build time if it can be, and the program keeps only the result. */
@Target(ElementType.METHOD)
public @interface Fold {}
