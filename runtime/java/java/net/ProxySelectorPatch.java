package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import sun.net.spi.DefaultProxySelector;

@Patch(replacesInitializer = true)
final class ProxySelectorPatch {
    @Replace private static volatile ProxySelector theProxySelector = new DefaultProxySelector();

    @Alias
    @Needs("proxy-selector")
    public static native void setDefault(ProxySelector selector);
}
