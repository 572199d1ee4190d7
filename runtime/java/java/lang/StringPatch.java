package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.InternedStrings;

@Patch
public final class StringPatch {
    @Alias public byte[] value;

    private StringPatch() {}

    @Replace
    public String intern() {
        return InternedStrings.intern((String) (Object) this);
    }
}
