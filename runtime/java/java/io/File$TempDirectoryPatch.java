package java.io;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.system.Entropy;
import java.security.SecureRandom;

/** Takes random names straight from the kernel. */
@Patch(replacesInitializer = true)
final class File$TempDirectoryPatch {
    @Replace
    static File location() {
        return new File(System.getProperty("java.io.tmpdir"));
    }

    @Redirect("java.security.SecureRandom.nextLong")
    private static long randomName(SecureRandom none) {
        return Entropy.nextLong();
    }
}
