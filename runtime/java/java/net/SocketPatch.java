package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;

@Patch
final class SocketPatch {
    @Alias SocketImpl impl;

    @Alias
    static native SocketImplFactory socketImplFactory();

    @Replace
    @Before(21)
    void setImpl() {
        impl = newImpl();
    }

    @Replace
    @Since(21)
    private static SocketImpl createImpl() {
        return newImpl();
    }

    /** The JDK asks for a SOCKS proxy at each connection, which takes URIs, regular expressions and streams. */
    private static SocketImpl newImpl() {
        SocketImplFactory factory = socketImplFactory();
        if (factory != null) {
            return factory.createSocketImpl();
        }
        SocketImpl impl = SocketImpl.createPlatformSocketImpl(false);
        if (SystemProperties.builtIn("socksProxyHost") != null || hasProxySelector()) {
            return new SocksSocketImpl(impl);
        }
        String proxy = SystemProperties.setting("socksProxyHost");
        if (proxy != null && !proxy.isEmpty()) {
            throw new UnsupportedOperationException("to set a SOCKS proxy at run time, build with -DsocksProxyHost=");
        }
        return impl;
    }

    @Has("proxy-selector")
    private static native boolean hasProxySelector();
}
