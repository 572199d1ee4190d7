package sun.nio.cs.ext;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import java.util.Map;

@Patch
public final class AbstractCharsetProviderPatch {
    /** The simple names of the classes, by the charsets' names in any case. */
    @Alias public Map<String, String> classMap;

    private AbstractCharsetProviderPatch() {}

    @Alias
    public native String canonicalize(String name);
}
