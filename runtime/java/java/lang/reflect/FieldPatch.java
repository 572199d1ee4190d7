package java.lang.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Metadata;

@Patch
final class FieldPatch {
    @Alias int slot;

    @Alias
    @Needs("signatures")
    private native String getGenericSignature();

    @Replace
    private byte[] getTypeAnnotationBytes0() {
        return Metadata.bytes(slot, Metadata.TYPE_ANNOTATIONS);
    }
}
