package sun.security.jca;

import com.sun.crypto.provider.SunJCE;
import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.Catalogue;
import cortado.library.Keep;
import java.security.Provider;
import sun.security.provider.DRBG;
import sun.security.provider.NativePRNG;
import sun.security.provider.Sun;
import sun.security.provider.certpath.CollectionCertStore;
import sun.security.provider.certpath.IndexedCollectionCertStore;
import sun.security.rsa.SunRsaSign;
import sun.security.ssl.SunJSSE;

/** Has the JDK's providers of cryptography, and that of TLS if the program asks for a context. */
@Patch
final class ProviderConfigPatch {
    @Alias private String provName;
    @Alias private volatile Provider provider;

    /** Null drops it from the list. */
    @Replace
    synchronized Provider getProvider() {
        Catalogue.requireRunTime();
        if (provider == null) {
            provider = switch (provName) {
                case "SUN" -> sun();
                case "SunRsaSign" -> new SunRsaSign();
                case "SunEC" -> ellipticCurves();
                case "SunJSSE" -> hasTls() ? new SunJSSE() : null;
                case "SunJCE" -> new SunJCE();
                default -> null;
            };
        }
        return provider;
    }

    /** These services are made with a parameter. */
    private static Provider sun() {
        Keep.constructors(DRBG.class);
        Keep.constructors(NativePRNG.class);
        Keep.constructors(NativePRNG.Blocking.class);
        Keep.constructors(NativePRNG.NonBlocking.class);
        Keep.constructors(CollectionCertStore.class);
        Keep.constructors(IndexedCollectionCertStore.class);
        return new Sun();
    }

    /** It is in a module of its own. */
    private static Provider ellipticCurves() {
        try {
            return (Provider) Class.forName("sun.security.ec.SunEC").getConstructor().newInstance();
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    @Has("tls")
    private static native boolean hasTls();
}
