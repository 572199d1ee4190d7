package java.net;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class DatagramPacketPatch {
    @Replace
    @Before(21)
    private static void init() {}
}
