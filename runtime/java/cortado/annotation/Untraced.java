package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Leaves a reference out of its class's list of offsets, because the collector treats it specially. */
@Target(ElementType.FIELD)
public @interface Untraced {}
