package sun.nio.ch;

import static cortado.runtime.Address.of;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.Kernel;
import cortado.system.SystemCall;
import java.io.IOException;

@Patch
final class EventFDPatch {
    @Replace
    private static int eventfd0() throws IOException {
        return Errno.check(Kernel.call(SystemCall.EVENTFD2, 0, Descriptors.O_CLOEXEC, 0));
    }

    @Replace
    private static int set0(int descriptor) throws IOException {
        Address one = Address.onStack(8);
        one.storeLong(0, 1);
        return Outcomes.ofWrite(Kernel.call(SystemCall.WRITE, of(descriptor), one, of(8)));
    }
}
