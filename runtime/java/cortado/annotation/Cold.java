package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Rarely runs: it is never inlined, and paths that call it move out of line. */
@Target(ElementType.METHOD)
public @interface Cold {}
