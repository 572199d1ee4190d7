package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;

@Patch
final class URLPatch {
    /** Loading handlers by computed names would keep every class that might be one. */
    @Replace
    private static URLStreamHandler lookupViaProperty(String protocol) {
        return null;
    }

    @Alias
    private static native URLStreamHandler lookupViaProviders(String protocol);

    @Redirect("java.net.URL.lookupViaProviders")
    private static URLStreamHandler askProvidersIfAny(String protocol) {
        return hasProviders() ? lookupViaProviders(protocol) : null;
    }

    @Has("service:java.net.spi.URLStreamHandlerProvider")
    private static native boolean hasProviders();
}
