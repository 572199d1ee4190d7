package javax.net.ssl;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

@Patch
final class SSLContextPatch {
    @Alias
    @Needs("tls")
    public static native SSLContext getInstance(String protocol);

    @Alias
    @Needs("tls")
    public static native SSLContext getInstance(String protocol, String provider);
}
