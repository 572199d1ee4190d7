package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.InternetSockets;
import cortado.system.Sockets;

@Patch
final class NativeSocketAddressPatch {
    @Replace
    private static int AFINET() {
        return Sockets.AF_INET;
    }

    @Replace
    private static int AFINET6() {
        return Sockets.AF_INET6;
    }

    @Replace
    private static int sizeofSockAddr4() {
        return InternetSockets.IPV4_ADDRESS_BYTES;
    }

    @Replace
    private static int sizeofSockAddr6() {
        return InternetSockets.ADDRESS_BYTES;
    }

    @Replace
    private static int sizeofFamily() {
        return 2;
    }

    @Replace
    private static int offsetFamily() {
        return 0;
    }

    @Replace
    private static int offsetSin4Port() {
        return InternetSockets.PORT;
    }

    @Replace
    private static int offsetSin4Addr() {
        return InternetSockets.IPV4_HOST;
    }

    @Replace
    private static int offsetSin6Port() {
        return InternetSockets.PORT;
    }

    @Replace
    private static int offsetSin6Addr() {
        return InternetSockets.IPV6_HOST;
    }

    @Replace
    private static int offsetSin6ScopeId() {
        return InternetSockets.SCOPE;
    }

    @Replace
    private static int offsetSin6FlowInfo() {
        return InternetSockets.FLOW;
    }
}
