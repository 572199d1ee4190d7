package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method give the address of another static method of its class. */
@Target(ElementType.METHOD)
public @interface CodeOf {
    /** The name of that method, which must not be overloaded. */
    String value();
}
