package cortado.c;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method give a {@link Pointer} to a C variable, a C function or a {@link CExport}. */
@Target(ElementType.METHOD)
public @interface CAddress {
    /** The symbol's name. The default is the method's. */
    String value() default "";
}
