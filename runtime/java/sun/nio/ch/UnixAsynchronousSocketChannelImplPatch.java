package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.InternetSockets;
import cortado.system.Sockets;
import java.io.IOException;

@Patch
final class UnixAsynchronousSocketChannelImplPatch {
    @Replace
    private static void checkConnect(int socket) throws IOException {
        InternetSockets.check(Sockets.takeError(socket));
    }
}
