package cortado.annotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Merges this class into the JDK class of the same name without "Patch".
 *
 * <p>Members marked {@link Replace} or {@link Alias} must match one of that class. Constructors with
 * neither mark are dropped, and all other members are added. Throughout the runtime, the name of
 * a patch means the class that it patches.
 *
 * <p>A patch may also have the very name of its class, so that the rest of the runtime sees what it adds.
 * Its members then replace the JDK's with no mark.
 *
 * <p>A patch in a folder that serves only some releases may add to the shared patch, or to a class of the runtime.
 * It then has the folder's bounds in its name, as {@code ThreadSince21Patch} has, and is merged last.
 * A class of the runtime also gains the interfaces of such a patch.
 *
 * <p>Likewise, {@code PlatformOnLinuxPatch}, {@code PlatformOnBoardPatch} and {@code PlatformOnRtosPatch} are merged only
 * for their platform, and {@code PlatformInFirmwarePatch} for the last two.
 *
 * <p>Dollar signs at the end of a member's name do not count, so that a patch can declare what Java would not allow.
 */
@Target(ElementType.TYPE)
public @interface Patch {
    /** Whether the static initialiser of the patch, if it has one, takes the place of the JDK's. */
    boolean replacesInitializer() default false;

    /** A class whose members count as the patch's own, for members that the JDK has moved between releases. */
    Class<?> with() default void.class;
}
