package java.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class InetAddressImplFactoryPatch {
    @Replace
    static InetAddressImpl create() {
        return new Addresses();
    }

    private static final class Addresses extends SystemAddresses implements InetAddressImpl {}
}
