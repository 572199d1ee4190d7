package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * The JDK's code in the patched class calls this static method in place of one of another class.
 *
 * <p>It takes the same arguments, after the receiver if there is one, and gives the same type.
 */
@Target(ElementType.METHOD)
public @interface Redirect {
    /** The class that the calls name, and the method: "java.lang.System.nanoTime". */
    String value();
}
