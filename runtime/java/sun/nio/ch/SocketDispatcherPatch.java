package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Errno;
import cortado.system.SystemCall;
import java.io.FileDescriptor;
import java.io.IOException;
import sun.net.ConnectionResetException;

@Patch
final class SocketDispatcherPatch {
    @Replace
    private static int read0(FileDescriptor socket, long address, int count) throws IOException {
        return outcome(Outcomes.transfer(SystemCall.READ, socket, address, count));
    }

    @Replace
    private static long readv0(FileDescriptor socket, long address, int count) throws IOException {
        return outcome(Outcomes.transfer(SystemCall.READV, socket, address, count));
    }

    @Replace
    @Since(21)
    private static int write0(FileDescriptor socket, long address, int count) throws IOException {
        return FileNatives.write0(socket, address, count);
    }

    @Replace
    @Since(21)
    private static long writev0(FileDescriptor socket, long address, int count) throws IOException {
        return FileNatives.writev0(socket, address, count);
    }

    private static int outcome(int result) throws IOException {
        if (result == -Errno.ECONNRESET) {
            throw new ConnectionResetException("Connection reset");
        }
        return Outcomes.ofRead(result);
    }
}
