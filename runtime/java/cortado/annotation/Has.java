package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method tell, as a constant, whether the program has a part. At build time it has none. */
@Target(ElementType.METHOD)
public @interface Has {
    /**
     * The name of the part. A program has "named:TEXT" if the application has that string, and "service:NAME" if it
     * has providers of that service.
     */
    String value();
}
