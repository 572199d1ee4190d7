package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * No collection or exception can happen while this runs, so it may hold addresses of objects.
 *
 * <p>It has no null, bounds, cast, division or stack checks. Allocating, throwing, locking,
 * initialising a class or calling a method without this mark is a build error. On a class, it
 * applies to every method but the initialisers.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Uninterruptible {}
