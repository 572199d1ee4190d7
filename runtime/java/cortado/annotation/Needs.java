package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** A program that can reach this method has a part of the runtime. See {@link Has}. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface Needs {
    /** The name of the part. */
    String value();

    /** Only the application's own calls count, and only if their first string argument is not a constant. */
    boolean ifComputed() default false;
}
