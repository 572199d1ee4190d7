package java.io;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Descriptors;

@Patch
final class FileCleanablePatch {
    @Replace
    private static void cleanupClose0(int descriptor, long handle) {
        Descriptors.close(descriptor);
    }
}
