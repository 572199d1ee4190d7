package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Makes a static method a function that C calls with a {@code JNIEnv} before its other arguments.
 *
 * <p>Objects come in as any kind of reference, and go out as local ones. What it throws is left pending. If its last
 * parameter is an {@code Arguments}, it stands for three functions in a row, which take {@code ...}, a {@code va_list}
 * and an array.
 */
@Target(ElementType.METHOD)
public @interface JniFunction {
    /** Its places in a {@link FunctionTable}. */
    int[] value() default {};

    /** The symbol that C knows it by, if it is in no table. */
    String symbol() default "";

    /** What C gets if it throws. */
    int failure() default 0;

    /** The family of CPUs on which a variadic function returns a float in integer registers. */
    String bitsOn() default "";
}
