package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Asks for the body to replace each call, wherever the optimiser runs. */
@Target(ElementType.METHOD)
public @interface Inline {}
