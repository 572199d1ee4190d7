package javax.crypto;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.security.Provider;

/** As in OpenJDK by default, no key is limited and providers need no signature. */
@Patch(replacesInitializer = true)
final class JceSecurityPatch {
    @Replace
    static Exception getVerificationResult(Provider provider) {
        return null;
    }
}
