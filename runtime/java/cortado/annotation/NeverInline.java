package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Keeps a frame of its own. */
@Target(ElementType.METHOD)
public @interface NeverInline {}
