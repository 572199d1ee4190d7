package sun.nio.cs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import java.util.Map;

@Patch
public final class StandardCharsetsPatch {
    private StandardCharsetsPatch() {}

    /** The simple names of the classes, by the charsets' names in lower case. */
    @Alias
    public native Map<String, String> classMap();

    @Alias
    public native String canonicalize(String lowerCaseName);
}
