package jdk.internal.jrtfs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.internal.jimage.ImageReader;

/** The classes of a JDK that is installed, which is how compilers find them. It may be for another CPU. */
final class ModulesFile extends SystemImage {
    /** The high byte of the magic number. */
    private static final int FIRST_IF_BIG_ENDIAN = 0xca;

    private final ImageReader reader;

    ModulesFile(String home) throws IOException {
        Path path = Path.of(home, "lib", "modules");
        try (InputStream in = Files.newInputStream(path)) {
            boolean bigEndian = in.read() == FIRST_IF_BIG_ENDIAN;
            reader = ImageReader.open(path, bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        }
        reader.getRootDirectory();
    }

    @Override
    ImageReader.Node findNode(String path) throws IOException {
        return reader.findNode(path);
    }

    @Override
    byte[] getResource(ImageReader.Node node) throws IOException {
        return reader.getResource(node);
    }

    @Override
    void close() throws IOException {
        reader.close();
    }
}
