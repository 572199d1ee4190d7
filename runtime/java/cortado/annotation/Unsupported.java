package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Fails the build of a program that can reach this native method, and shows the chain of calls. */
@Target(ElementType.METHOD)
public @interface Unsupported {
    /** What the program tries to do, to be followed by "is not supported yet". */
    String value();
}
