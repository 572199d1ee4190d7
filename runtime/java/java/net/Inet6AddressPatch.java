package java.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class Inet6AddressPatch {
    @Replace
    private static void init() {}
}
