package java.lang.ref;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;

@Patch
final class PhantomReferencePatch {
    @Replace
    private boolean refersTo0(Object object) {
        return ((ReferencePatch) (Object) this).referent == object;
    }

    @Replace
    @Since(25)
    private void clear0() {
        ((ReferencePatch) (Object) this).referent = null;
    }
}
