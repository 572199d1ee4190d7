package java.nio.file;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;

@Patch
final class FileSystemsPatch {
    /** Until the VM has booted, the JDK hands out its own file system without parsing a URI or loading a class. */
    @Redirect("jdk.internal.misc.VM.isModuleSystemInited")
    private static boolean looksForProvider() {
        return SystemProperties.builtIn("java.nio.file.spi.DefaultFileSystemProvider") != null;
    }
}
