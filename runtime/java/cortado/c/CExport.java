package cortado.c;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Makes a static method a function that C can call, from any thread.
 *
 * <p>Its parameters and result are primitives, {@link Pointer}s or strings. A string that it returns lasts until the
 * thread gets another.
 *
 * <p>If it throws, C gets zero, and can ask {@code cortado_take_exception} why. If Java called that C code, the exception
 * is thrown again when it returns, and until then exported methods give zero at once. Otherwise it goes to the thread's
 * handler of uncaught exceptions.
 */
@Target(ElementType.METHOD)
public @interface CExport {
    /** The function's name. The default is the method's. */
    String value() default "";
}
