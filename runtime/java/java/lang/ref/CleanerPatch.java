package java.lang.ref;

import cortado.annotation.Alias;
import cortado.annotation.Patch;

@Patch
public final class CleanerPatch {
    /** Makes a cleaner that has no thread. */
    @Alias
    public CleanerPatch() {}
}
