package sun.misc;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import java.lang.reflect.Field;

@Patch
final class UnsafePatch {
    /** With this, the application can reach the library's private fields after all. */
    @Alias
    @Needs("field-offsets")
    public native long objectFieldOffset(Field field);
}
