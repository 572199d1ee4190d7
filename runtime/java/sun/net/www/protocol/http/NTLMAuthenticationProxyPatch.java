package sun.net.www.protocol.http;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class NTLMAuthenticationProxyPatch {
    /** NTLM is left out: its ciphers would be in every program that opens a URL. */
    @Replace
    private static NTLMAuthenticationProxy tryLoadNTLMAuthentication() {
        return null;
    }
}
