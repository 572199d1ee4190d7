package java.nio.file;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.system.Entropy;
import java.security.SecureRandom;
import jdk.internal.util.StaticProperty;

/** Takes random names straight from the kernel. */
@Patch(replacesInitializer = true)
final class TempFileHelperPatch {
    @Replace private static final Path tmpdir = Path.of(StaticProperty.javaIoTmpDir());

    @Replace
    private static final boolean isPosix = FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

    @Redirect("java.security.SecureRandom.nextLong")
    private static long randomName(SecureRandom none) {
        return Entropy.nextLong();
    }
}
