package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** The member exists only from this Java release on. With any other JDK, the compiler drops it. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface Since {
    int value();
}
