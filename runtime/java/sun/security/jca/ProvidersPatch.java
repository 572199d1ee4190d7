package sun.security.jca;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

/** The providers are large, so digests and random numbers go through them only if something else does. */
@Patch
public final class ProvidersPatch {
    private ProvidersPatch() {}

    @Has("providers")
    public static native boolean areInUse();

    @Alias
    @Needs("providers")
    public static native ProviderList getProviderList();

    @Alias
    @Needs("providers")
    public static native ProviderList getFullProviderList();
}
