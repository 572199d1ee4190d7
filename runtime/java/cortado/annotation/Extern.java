package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method a direct call, by the C convention, of a function outside Java. */
@Target(ElementType.METHOD)
public @interface Extern {
    /** The symbol of the function. */
    String value();

    /** Whether it neither collects, nor unwinds, nor looks at the stack. */
    boolean leaf() default false;
}
