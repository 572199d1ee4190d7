package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Takes the place of the JDK's member with this name and descriptor. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface Replace {}
