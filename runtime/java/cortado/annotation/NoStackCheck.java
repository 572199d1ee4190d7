package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Runs even when the stack is past its limit, and has no polls. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface NoStackCheck {}
