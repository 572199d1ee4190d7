package java.lang.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

@Patch
final class ConstructorPatch {
    @Alias
    @Needs("signatures")
    native boolean hasGenericInformation();
}
