package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes a static native method give a constant table with the address of each {@link JniFunction} of some classes. */
@Target(ElementType.METHOD)
public @interface FunctionTable {
    Class<?>[] value();
}
