package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method give the address of a symbol from outside Java. */
@Target(ElementType.METHOD)
public @interface AddressOf {
    /** The symbol. */
    String value();
}
