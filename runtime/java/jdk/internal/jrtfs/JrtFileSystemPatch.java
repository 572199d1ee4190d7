package jdk.internal.jrtfs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.io.IOException;
import java.util.Map;

@Patch
final class JrtFileSystemPatch {
    @Alias private JrtFileSystemProvider provider;
    @Alias private JrtPath rootPath;
    @Alias private volatile boolean isOpen;
    @Alias private volatile boolean isClosable;
    @Alias private SystemImage image;

    /** @param settings null for the file system of "java.home", which is never closed */
    @Replace
    JrtFileSystemPatch(JrtFileSystemProvider provider, Map<String, ?> settings) throws IOException {
        Object home = settings == null ? null : settings.get("java.home");
        this.provider = provider;
        rootPath = new JrtPath((JrtFileSystem) (Object) this, "/");
        image = new ModulesFile(home != null ? (String) home : System.getProperty("java.home"));
        isOpen = true;
        isClosable = settings != null;
    }
}
