package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Patch;

@Patch
final class InterfaceAddressPatch {
    @Alias InetAddress address;
    @Alias Inet4Address broadcast;
    @Alias short maskLength;

    @Alias
    InterfaceAddressPatch() {}
}
