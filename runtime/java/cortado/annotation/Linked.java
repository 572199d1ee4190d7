package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Gets its value when the image is laid out, so no build-time initialiser can read it. */
@Target(ElementType.FIELD)
public @interface Linked {}
