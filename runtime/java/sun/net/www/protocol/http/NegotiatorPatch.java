package sun.net.www.protocol.http;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class NegotiatorPatch {
    /** Kerberos is left out, as on a JVM that lacks its module. */
    @Replace
    static Negotiator getNegotiator(HttpCallerInfo caller) {
        return null;
    }
}
