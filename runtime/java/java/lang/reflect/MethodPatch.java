package java.lang.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

@Patch
final class MethodPatch {
    @Alias int slot;

    @Alias
    @Needs("signatures")
    private native String getGenericSignature();
}
