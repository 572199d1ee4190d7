package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Only declares a member of the JDK's class, so that the runtime can name it or mark it. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface Alias {}
