package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** The member exists only before this Java release. With any other JDK, the compiler drops it. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface Before {
    int value();
}
