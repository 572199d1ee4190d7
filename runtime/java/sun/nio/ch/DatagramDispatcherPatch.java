package sun.nio.ch;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.SystemCall;
import java.io.FileDescriptor;
import java.io.IOException;

@Patch
final class DatagramDispatcherPatch {
    @Replace
    static int read0(FileDescriptor socket, long address, int count) throws IOException {
        return Outcomes.ofDatagram(Outcomes.transfer(SystemCall.READ, socket, address, count));
    }

    @Replace
    static long readv0(FileDescriptor socket, long address, int count) throws IOException {
        return Outcomes.ofDatagram(Outcomes.transfer(SystemCall.READV, socket, address, count));
    }

    @Replace
    static int write0(FileDescriptor socket, long address, int count) throws IOException {
        return Outcomes.ofDatagram(Outcomes.transfer(SystemCall.WRITE, socket, address, count));
    }

    @Replace
    static long writev0(FileDescriptor socket, long address, int count) throws IOException {
        return Outcomes.ofDatagram(Outcomes.transfer(SystemCall.WRITEV, socket, address, count));
    }

    @Replace
    @Since(21)
    private static void dup0(FileDescriptor source, FileDescriptor target) throws IOException {
        FileNatives.duplicate(source, target);
    }
}
