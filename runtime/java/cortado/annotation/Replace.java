package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Takes the place of the JDK's member with this name and descriptor. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface Replace {
    /** Whether it is only added if the JDK has no such member, which comes and goes between a release's updates. */
    boolean optional() default false;
}
