package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Gives a static method a global symbol, by which code outside Java calls it. */
@Target(ElementType.METHOD)
public @interface Export {
    String value();
}
